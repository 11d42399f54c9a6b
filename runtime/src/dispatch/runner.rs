//! Turns a call to a runner into the call that it holds. Later stages never see the runner.

use rmcp::model::JsonObject;
use serde_json::Value;
use toolguide_rules::FIND_TOOL;

use super::Dispatcher;
use super::find::Found;
use super::record::Record;
use crate::catalog::{Class, Entry};
use crate::tool::descriptor::Args;
use crate::tool::output::failure;
use crate::{Context, Outcome, text};

impl Dispatcher {
    /// The tool that a runner of `class` is asked to run, and its arguments. Or else the answer.
    pub(super) async fn unwrap(
        &self,
        runner: &Entry,
        class: Class,
        arguments: Option<JsonObject>,
        context: &Context,
    ) -> Result<(Found, JsonObject), Box<Outcome>> {
        let refuse = |reason| Box::new(failure(reason));
        let (name, arguments) = self.inner_call(runner, arguments).map_err(refuse)?;
        let fail = |error| Box::new(Err(error));
        let found = self.shown(&name, context).map_err(fail)?;
        // Where a wrapped handler's `get_tool` and its list disagree, the higher class holds.
        let found_class = found.as_ref().map(|entry| entry.class());
        if let Some(entry) = found.filter(|entry| entry.runs().is_none())
            && found_class.max(self.catalog.last_listed_class(&name)) <= Some(class)
        {
            return Ok((Found::known(entry), arguments));
        }

        // A wrapped handler's `get_tool` does not know who asks, so a refusal goes by its list.
        let visible = Box::pin(self.visible(context)).await.map_err(fail)?;
        let (shown, here) = (text::quote(&name), class.runner());
        let reason = match self.catalog.among(&visible, &name) {
            Some(entry) if entry.runs().is_some() => {
                format!("`{here}` does not run {shown}. Call that directly.")
            }
            Some(entry) => match entry.class().max(found_class.unwrap_or(Class::Read)) {
                needed if needed <= class => return Ok((Found::known(entry.clone()), arguments)),
                needed => format!(
                    "{shown} did not run: it may do more than `{here}` allows. Call it with `{}`.",
                    needed.runner()
                ),
            },
            None => {
                let hint = visible.suggestion(&name, &self.settings.name);
                format!("Unknown tool {shown}.{hint} Search with `{FIND_TOOL}`.")
            }
        };
        Err(refuse(reason))
    }

    fn inner_call(
        &self,
        runner: &Entry,
        arguments: Option<JsonObject>,
    ) -> Result<(String, JsonObject), String> {
        let mut arguments = arguments.unwrap_or_default();
        // The usual call is moved out as it is. The check would copy every argument.
        let mut values = arguments.iter_mut().map(|(key, value)| (&**key, value));
        if let [
            Some(("name", Value::String(name))),
            Some(("arguments", Value::Object(inner))),
            None,
        ]
        | [
            Some(("arguments", Value::Object(inner))),
            Some(("name", Value::String(name))),
            None,
        ] = [values.next(), values.next(), values.next()]
        {
            return Ok((std::mem::take(name), std::mem::take(inner)));
        }
        match self
            .check(runner, Some(arguments), &Record::default())
            .values
        {
            Ok(values) => {
                let mut values = values.into_inner();
                let mut args = Args::new(&mut values);
                let name = args.owned();
                Ok((name, args.owned::<Option<JsonObject>>().unwrap_or_default()))
            }
            Err((_, reason)) => Err(reason + "\nThe tool's own arguments go inside `arguments`."),
        }
    }
}
