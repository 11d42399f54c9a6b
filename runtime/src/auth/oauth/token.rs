//! Checks an access token's signature and claims. No reason for a refusal quotes the token.

use std::time::SystemTime;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, Header, Validation};
use serde_json::{Map, Value};

use super::address::Address;
use super::keys::{Grant, KeySet};
use crate::Identity;

const MAX_TOKEN_BYTES: usize = 16 << 10;
/// How far the issuer's clock may be ahead of ours, in seconds.
const CLOCK_SKEW: u64 = 30;
const EXPIRED: &str = "The token has expired.";

type Claims = Map<String, Value>;

/// What a token must say to be ours.
pub struct Expected {
    pub issuer: Address,
    pub resource: Address,
    pub audiences: Vec<String>,
    /// A scope, and one that comes with it.
    pub implied: Vec<(String, String)>,
}

pub enum Fault {
    /// None of these keys signed it. A newer one may have.
    Signature,
    Other(&'static str),
}

impl From<&'static str> for Fault {
    fn from(reason: &'static str) -> Self {
        Self::Other(reason)
    }
}

impl Expected {
    pub fn verify(&self, token: &str, keys: &KeySet) -> Result<Identity, Fault> {
        if token.len() > MAX_TOKEN_BYTES {
            return Err("The token is longer than 16 KiB.".into());
        }
        let grant = keys.remembering(token, || self.grant(self.signed_claims(token, keys)?))?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        match now.as_secs_f64() < grant.expires {
            true => Ok(grant.identity),
            false => Err(EXPIRED.into()),
        }
    }

    fn signed_claims(&self, token: &str, keys: &KeySet) -> Result<Claims, Fault> {
        let header = header(token)?;
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.issuer.text]);
        validation.set_required_spec_claims(&["iss", "exp"]);
        validation.leeway = CLOCK_SKEW;
        validation.validate_nbf = true;
        // The library compares audiences byte for byte, and ours is a URL.
        validation.validate_aud = false;
        for key in keys.candidates(&header) {
            let error = match jsonwebtoken::decode(token, key, &validation) {
                Ok(decoded) => return Ok(decoded.claims),
                Err(error) => error,
            };
            return Err(Fault::Other(match error.kind() {
                ErrorKind::InvalidSignature => continue,
                ErrorKind::ExpiredSignature => EXPIRED,
                ErrorKind::ImmatureSignature => "The token is not valid yet.",
                ErrorKind::InvalidIssuer => "The token is from another issuer.",
                ErrorKind::MissingRequiredClaim(_) => "The token lacks `iss` or `exp`.",
                _ => "The token is malformed.",
            }));
        }
        Err(Fault::Signature)
    }

    fn grant(&self, claims: Claims) -> Result<Grant, Fault> {
        let claim = |name| claims.get(name).unwrap_or(&Value::Null);
        let is_ours = |aud: &str| self.resource.is(aud) || self.audiences.iter().any(|a| a == aud);
        if !texts(claim("aud")).any(is_ours) {
            return Err(
                "The token is meant for another audience. Ask for it with this server as \
                        its `resource`."
                    .into(),
            );
        }
        // Such a token is only good with a proof of possession (RFC 9449).
        if claim("cnf").get("jkt").is_some() {
            return Err(
                "The token is bound to a DPoP key, and this server takes bearer tokens.".into(),
            );
        }
        let subject = claim("sub").as_str().filter(|subject| !subject.is_empty());
        let subject = subject.ok_or("The token has no `sub`, so it stands for nobody.")?;
        // RFC 9068 says `scope`. Entra and Okta write `scp`.
        let granted = texts(claim("scope")).chain(texts(claim("scp")));
        let scopes = self.with_implied(granted.flat_map(str::split_ascii_whitespace));
        Ok(Grant {
            expires: claim("exp").as_f64().unwrap_or_default(),
            identity: Identity::new(subject)
                .with_scopes(scopes)
                .with_claims(claims),
        })
    }

    fn with_implied<'a>(&self, granted: impl Iterator<Item = &'a str>) -> Vec<String> {
        let mut scopes = Vec::from_iter(granted.map(str::to_owned));
        while let Some((_, implied)) = (self.implied.iter())
            .find(|(broad, narrow)| scopes.contains(broad) && !scopes.contains(narrow))
        {
            scopes.push(implied.clone());
        }
        scopes
    }
}

fn header(token: &str) -> Result<Header, &'static str> {
    let header = jsonwebtoken::decode_header(token).ok();
    let header = header.filter(|header| header.alg.family() != AlgorithmFamily::Hmac);
    let header = header.ok_or("The token is not a JWT that is signed with RSA, ECDSA or EdDSA.")?;
    let kind = header.typ.as_deref().unwrap_or("jwt").to_ascii_lowercase();
    match kind.trim_start_matches("application/") {
        "jwt" | "at+jwt" => Ok(header),
        _ => Err("The token is not an access token."),
    }
}

/// A claim that is one text or a list of them.
fn texts(claim: &Value) -> impl Iterator<Item = &str> {
    let items = claim
        .as_array()
        .map_or(std::slice::from_ref(claim), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}

#[cfg(test)]
mod tests {
    use jsonwebtoken::jwk::Jwk;
    use jsonwebtoken::{Algorithm, EncodingKey};
    use serde_json::json;

    use super::*;

    #[test]
    fn no_edit_of_a_token_is_accepted() {
        let pkcs8 = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
        let key = EncodingKey::from_ed_der(&[&pkcs8[..], &[7; 32]].concat());
        let keys = KeySet::new(&[json!(
            Jwk::from_encoding_key(&key, Algorithm::EdDSA).unwrap()
        )]);
        let url = Address::parse("https://a.example").unwrap();
        let claims =
            json!({ "iss": url.text, "aud": "https://A.example/", "sub": "ada", "exp": u32::MAX });
        let token = jsonwebtoken::encode(&Header::new(Algorithm::EdDSA), &claims, &key).unwrap();
        let expected = Expected {
            issuer: url.clone(),
            resource: url,
            audiences: Vec::new(),
            implied: Vec::new(),
        };
        assert!(expected.verify(&token, &keys).is_ok());

        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1_000 {
            let (mut edited, start) = (token.clone(), rng.usize(..=token.len()));
            let end = token.len().min(start + rng.usize(..3));
            let letter = rng.alphanumeric().to_string();
            edited.replace_range(
                start..end,
                rng.choice([&letter, "", ".", "=", "é"]).unwrap(),
            );
            assert_eq!(
                expected.verify(&edited, &keys).is_ok(),
                edited == token,
                "{edited}"
            );
        }
    }
}
