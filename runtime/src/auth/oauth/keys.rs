//! One edition of the issuer's public keys, and the tokens that they have been seen to sign.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::Identity;

const MAX_REMEMBERED: usize = 16_384;

pub struct KeySet {
    keys: Vec<Key>,
    /// Checking a signature costs more than the rest of a call, and a client sends one token many
    /// times. These go when the set does, so none outlives its key.
    verified: RwLock<HashMap<[u8; 32], Grant>>,
}

struct Key {
    id: Option<String>,
    /// The only one that it may be used with, if the issuer says.
    algorithm: Option<Algorithm>,
    public: DecodingKey,
}

/// What a valid token stands for.
#[derive(Clone)]
pub struct Grant {
    pub identity: Identity,
    /// In seconds since 1970.
    pub expires: f64,
}

impl KeySet {
    /// Issuers also publish keys for encryption, and of kinds that we do not know. Those are skipped.
    pub fn new(published: &[Value]) -> Self {
        Self {
            keys: published.iter().filter_map(Key::read).collect(),
            verified: RwLock::default(),
        }
    }

    /// The keys that may have signed a token with this header.
    pub fn candidates(&self, header: &Header) -> impl Iterator<Item = &DecodingKey> {
        let fits = |key: &&Key| {
            (header.kid.is_none() || key.id.is_none() || key.id == header.kid)
                && key.algorithm.is_none_or(|only| only == header.alg)
                && key.public.family() == header.alg.family()
        };
        self.keys.iter().filter(fits).map(|key| &key.public)
    }

    /// What `verify` said of `token` before, or else says now.
    pub fn remembering<E>(
        &self,
        token: &str,
        verify: impl FnOnce() -> Result<Grant, E>,
    ) -> Result<Grant, E> {
        let digest: [u8; 32] = Sha256::digest(token).into();
        let verified = self.verified.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(grant) = verified.get(&digest) {
            return Ok(grant.clone());
        }
        drop(verified);
        let grant = verify()?;
        let mut verified = self
            .verified
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        if verified.len() >= MAX_REMEMBERED {
            verified.clear();
        }
        verified.insert(digest, grant.clone());
        Ok(grant)
    }
}

impl Key {
    fn read(jwk: &Value) -> Option<Self> {
        let operations = jwk["key_ops"].as_array();
        let signs = jwk.get("use").is_none_or(|purpose| purpose == "sig")
            && operations.is_none_or(|operations| operations.contains(&"verify".into()));
        let public = DecodingKey::from_jwk(&Jwk::deserialize(jwk).ok()?).ok()?;
        let key = Self {
            id: jwk["kid"].as_str().map(Into::into),
            algorithm: Deserialize::deserialize(&jwk["alg"]).ok()?,
            public,
        };
        // Anyone could sign with a secret that is published.
        (signs && key.public.family() != AlgorithmFamily::Hmac).then_some(key)
    }
}
