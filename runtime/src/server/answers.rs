//! The settings that keep answers from flooding a model.

use std::time::Duration;

use toolguide_rules::check_answer_limit;

use super::Server;
use crate::answer::{AnswerStore, SharedStore};

impl Server {
    /// Bounds the bytes of every answer's text, and of its structured content. There is no limit
    /// by default, and the least is 2,048.
    ///
    /// A longer answer is kept whole, and its first part is served with a `_partial` notice. The
    /// model reads, filters, sorts or counts the rest with `read_answer`, which is then served too.
    /// A tool's own `answer_limit` key takes the place of this one.
    ///
    /// ```
    /// let server = toolguide::server!().answer_limit(32 * 1024);
    /// ```
    pub fn answer_limit(mut self, bytes: usize) -> Self {
        if let Err(mistake) = check_answer_limit(bytes) {
            self.mistake = Some(mistake.to_string());
        }
        self.style.answer_limit = Some(bytes);
        self
    }

    /// How long an answer that was cut is kept after it was last read. The default is 15 minutes.
    pub fn keep_answers_for(mut self, time: Duration) -> Self {
        self.settings.answers.set_lifetime(time);
        self.positive("keep_answers_for", !time.is_zero())
    }

    /// The memory for answers that were cut. The default is 256 MiB.
    ///
    /// Those that were read longest ago make room. An answer that is larger by itself gets its
    /// first part, and is not kept.
    pub fn max_kept_answer_bytes(mut self, bytes: usize) -> Self {
        self.settings.answers.set_capacity(bytes);
        self.positive("max_kept_answer_bytes", bytes > 0)
    }

    /// Keeps the answers that were cut in `store`, where every process of this server finds them.
    ///
    /// While the store is down, calls still get their first parts, with no handle.
    pub fn answer_store(mut self, store: impl AnswerStore) -> Self {
        self.settings.answers.set_shared(SharedStore::new(store));
        self
    }

    /// Serves no `outputSchema`. A result is still checked, and its tool's guide gives its type.
    pub fn without_output_schemas(mut self) -> Self {
        self.style.without_output_schemas = true;
        self
    }
}
