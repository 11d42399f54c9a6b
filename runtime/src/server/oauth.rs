//! The setting that makes a server an OAuth resource server.

use super::Server;
use crate::OAuth;
use crate::auth::{Auth, ResourceServer};

impl Server {
    /// Serves only callers with an access token from an OAuth issuer. Needs the `oauth` feature.
    ///
    /// Clients find the issuer by themselves, from the 401 and the metadata that is served. A
    /// token's `sub`, scopes and claims are the caller's [`Identity`](crate::Identity). The
    /// resource's host is an [allowed host](Self::allowed_hosts), and its path is served.
    pub fn oauth(mut self, oauth: OAuth) -> Self {
        match ResourceServer::new(oauth) {
            Ok(resource) => {
                self.http.hosts.push(resource.host().into());
                self.authenticate_with("oauth", Auth::OAuth(Box::new(resource)))
            }
            Err(mistake) => {
                self.mistake = Some(mistake);
                // Or else the error would be that nothing authenticates.
                self.http.handled_elsewhere = true;
                self
            }
        }
    }
}
