//! The parameters that the server supplies: `State`, `&self` and `Context`.

use std::any::{Any, TypeId, type_name};
use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::context::Context;
use super::descriptor::{Argument, Param};
use super::output::{Outcome, failed};
use super::parameter::{Held, Source};

/// Each source of state under its type, with that type's name.
#[derive(Default)]
pub struct States(HashMap<TypeId, (&'static str, Provider)>);

enum Provider {
    Shared(Held),
    PerCall(Box<dyn Fn(Context) -> BoxFuture<'static, Made> + Send + Sync>),
}

/// A value, or how the call ends without it.
type Made = Result<Held, Box<Outcome>>;

impl States {
    pub fn share<T: Any + Send + Sync>(&mut self, value: T) {
        self.insert::<T>(Provider::Shared(Arc::new(value)));
    }

    pub fn make_per_call<T, E, F>(&mut self, make: impl Fn(Context) -> F + Send + Sync + 'static)
    where
        T: Any + Send + Sync,
        E: Display + 'static,
        F: Future<Output = Result<T, E>> + Send + 'static,
    {
        self.insert::<T>(Provider::PerCall(Box::new(move |context| {
            let making = make(context);
            Box::pin(async move {
                match making.await {
                    Ok(value) => Ok(Arc::new(value) as Held),
                    Err(error) => Err(Box::new(failed(&error, &error))),
                }
            })
        })));
    }

    fn insert<T: Any>(&mut self, provider: Provider) {
        self.0
            .insert(TypeId::of::<T>(), (type_name::<T>(), provider));
    }

    fn provider(&self, ids: [TypeId; 2]) -> Option<&Provider> {
        ids.iter().find_map(|id| Some(&self.0.get(id)?.1))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.values().map(|(name, _)| *name)
    }

    /// The types that `params` take and this lacks.
    pub fn missing(&self, params: &[Param]) -> impl Iterator<Item = &'static str> {
        params.iter().filter_map(|param| match param.source {
            Source::State { name, ids, .. } if self.provider(ids()).is_none() => Some(name()),
            _ => None,
        })
    }

    /// Whether supplying `params` hands the call's [`Context`] to the author's code.
    #[cfg(feature = "http")]
    pub fn shares_context(&self, params: &[Param]) -> bool {
        params.iter().any(|param| match param.source {
            Source::Argument(_) => false,
            Source::State { ids, .. } => matches!(self.provider(ids()), Some(Provider::PerCall(_))),
            Source::Context => true,
        })
    }

    /// Fills in the `values` of the parameters that are not arguments.
    pub async fn supply(
        &self,
        params: &[Param],
        values: &mut [Option<Argument>],
        context: &Context,
    ) -> Result<(), Box<Outcome>> {
        // Two parameters of one type get one value.
        let mut made: Vec<(&Provider, Held)> = Vec::new();
        for (param, value) in params.iter().zip(values) {
            let (ids, lend) = match param.source {
                Source::Argument(_) => continue,
                Source::Context => {
                    *value = Some(Box::new(context.clone()));
                    continue;
                }
                Source::State { ids, lend, .. } => (ids(), lend),
            };
            let provider = self.provider(ids).expect("states are checked at start");
            let earlier = made.iter().find(|(by, _)| std::ptr::eq(*by, provider));
            let held = match (provider, earlier) {
                (Provider::Shared(held), _) | (_, Some((_, held))) => held.clone(),
                (Provider::PerCall(make), None) => {
                    let held = make(context.clone()).await?;
                    made.push((provider, held.clone()));
                    held
                }
            };
            *value = lend(held);
        }
        Ok(())
    }
}
