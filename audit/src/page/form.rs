//! Turns a form that the page sent into a report, or into what is wrong with each of its boxes.

use std::collections::HashMap;

use axum::body::Bytes;
use axum::extract::Multipart;
use axum::extract::multipart::MultipartError;
use axum::http::StatusCode;
use serde::Serialize;

use super::View;
use crate::diff::Diff;
use crate::{Manifest, audit, manifest, no_progress, overlap};

/// The fields of a form, by name.
pub(super) struct Form(HashMap<String, Field>);

struct Field {
    file_name: Option<String>,
    content: Bytes,
}

impl Form {
    pub async fn read(mut fields: Multipart) -> Result<Self, Refusal> {
        let mut form = HashMap::new();
        while let Some(field) = fields.next_field().await? {
            let name = field.name().unwrap_or_default().to_owned();
            let file_name = field.file_name().map(str::to_owned);
            let content = field.bytes().await?;
            form.insert(name, Field { file_name, content });
        }
        Ok(Self(form))
    }

    pub fn audit(self) -> Result<String, Refusal> {
        let [Some(manifest)] = self.manifests(["manifest"])? else {
            return Ok(View::Forms.to_json());
        };
        let mut report = audit::run(&manifest, &overlap::Settings::default(), &no_progress);
        report.origin.source = self.file_name("manifest");
        Ok(View::audit(&report).to_json())
    }

    pub fn diff(self) -> Result<String, Refusal> {
        let [Some(old), Some(new)] = self.manifests(["old", "new"])? else {
            return Ok(View::Forms.to_json());
        };
        let mut diff = match self.0.contains_key("lockstep") {
            true => Diff::lockstep(&old, &new),
            false => Diff::between(&old, &new),
        };
        if self.0.contains_key("all") {
            diff.ungroup();
        }
        diff.origin.old.source = self.file_name("old");
        diff.origin.new.source = self.file_name("new");
        Ok(View::diff(&diff).to_json())
    }

    /// Reads every field that was sent, so that no fault waits for another box to be filled or
    /// mended.
    fn manifests<const N: usize>(
        &self,
        fields: [&'static str; N],
    ) -> Result<[Option<Manifest>; N], Refusal> {
        let mut faults = Vec::new();
        let manifests = fields.map(|field| {
            let read = Manifest::parse(&self.0.get(field)?.content);
            let fault = |error: manifest::Error| Fault {
                field: Some(field),
                error: error.to_string(),
            };
            read.map_err(|error| faults.push(fault(error))).ok()
        });
        match faults.is_empty() {
            true => Ok(manifests),
            false => Err(Refusal {
                status: StatusCode::UNPROCESSABLE_ENTITY,
                faults,
            }),
        }
    }

    fn file_name(&self, field: &str) -> Option<String> {
        self.0.get(field)?.file_name.clone()
    }
}

/// Why there is no report.
#[derive(Serialize)]
pub(super) struct Refusal {
    #[serde(skip)]
    pub status: StatusCode,
    faults: Vec<Fault>,
}

#[derive(Serialize)]
struct Fault {
    /// The field that is to blame, if one is.
    field: Option<&'static str>,
    error: String,
}

impl Refusal {
    pub fn too_large() -> Self {
        let error = manifest::Error::TooLarge.to_string();
        Self::of_the_form(StatusCode::PAYLOAD_TOO_LARGE, error)
    }

    fn of_the_form(status: StatusCode, error: String) -> Self {
        let faults = vec![Fault { field: None, error }];
        Self { status, faults }
    }
}

impl From<MultipartError> for Refusal {
    fn from(error: MultipartError) -> Self {
        match error.status() {
            StatusCode::PAYLOAD_TOO_LARGE => Self::too_large(),
            status => Self::of_the_form(
                status,
                format!("the form could not be read: {}", error.body_text()),
            ),
        }
    }
}
