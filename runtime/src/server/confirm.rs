//! The setting that lets one process take an approval that another asked for.

use super::Server;
use crate::dispatch::Approvals;

impl Server {
    /// The secret that signs the questions of `confirm` tools: at least 32 random bytes.
    ///
    /// Give every process behind one address the same key. By default each makes its own, and takes
    /// only the answers to its own questions.
    pub fn approval_key(mut self, key: impl AsRef<[u8]>) -> Self {
        match Approvals::with_key(key.as_ref()) {
            Some(approvals) => self.settings.approvals = approvals,
            None => {
                let reason = "`approval_key` is shorter than 32 bytes, so it could be guessed; \
                              make one with `openssl rand -hex 32`";
                self.mistake = Some(reason.into());
            }
        }
        self
    }
}
