//! A signed body: a JWT (RFC 7519) whose claims are the event, signed with RS256.

use std::fmt::Debug;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD_INDIFFERENT as BASE64;
use openssl::bn::BigNum;
use openssl::hash::MessageDigest;
use openssl::pkey::{PKey, Public};
use openssl::rsa::Rsa;
use openssl::sign::Verifier;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::decode::{Decoder, MAX_RECORD_BYTES, Unreadable};
use crate::domain::RejectReason;

/// RFC 7518 allows no smaller key.
const MIN_KEY_BITS: u32 = 2048;
/// How far the signer's clock and ours may differ.
const LEEWAY_SECONDS: f64 = 60.0;

/// Where the keys come from. Fetching them is the caller's work.
pub trait KeySource: Debug + Send + Sync {
    /// A set that holds `kid`, or else one so new that `kid` cannot be a real key's. The error
    /// says why there is neither.
    fn keys_for(&self, kid: &str) -> Result<Arc<KeySet>, String>;
}

/// The RS256 keys of a JWK set (RFC 7517), each with its `kid`.
#[derive(Debug, Default)]
pub struct KeySet(Vec<(String, PKey<Public>)>);

#[derive(Deserialize)]
struct JwkSet {
    keys: Vec<Jwk>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Jwk {
    kid: String,
    kty: String,
    alg: String,
    #[serde(rename = "use")]
    purpose: String,
    n: String,
    e: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    alg: String,
    kid: String,
    crit: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Validity {
    exp: Option<f64>,
    nbf: Option<f64>,
}

impl KeySet {
    /// Keys of other kinds are passed over.
    pub fn from_json(text: &[u8]) -> Result<Self, &'static str> {
        let set: JwkSet = serde_json::from_slice(text).map_err(|_| "it is not a JWK set")?;
        let keys = set.keys.iter().filter_map(|jwk| Some((jwk.kid.clone(), jwk.key()?)));
        let set = Self(keys.collect());
        if set.0.is_empty() { Err("it has no RS256 key of 2048 bits or more") } else { Ok(set) }
    }

    pub fn holds(&self, kid: &str) -> bool {
        self.key(kid).is_some()
    }

    fn key(&self, kid: &str) -> Option<&PKey<Public>> {
        self.0.iter().find(|(id, _)| id == kid).map(|(_, key)| key)
    }
}

impl Jwk {
    fn key(&self) -> Option<PKey<Public>> {
        let is_for_rs256 = self.kty == "RSA"
            && matches!(self.alg.as_str(), "" | "RS256")
            && matches!(self.purpose.as_str(), "" | "sig");
        let number = |text: &str| BigNum::from_slice(&BASE64.decode(text).ok()?).ok();
        let key = Rsa::from_public_components(number(&self.n)?, number(&self.e)?).ok()?;
        PKey::from_rsa(key).ok().filter(|key| is_for_rs256 && key.bits() >= MIN_KEY_BITS)
    }
}

/// The item as a token, if it looks like one: bare, or as a JSON string.
pub(super) fn token(item: &[u8]) -> Option<&[u8]> {
    let token = match item {
        [b'"', token @ .., b'"'] => token,
        token => token,
    };
    // In Base64, an opening brace starts with `e`.
    (token.starts_with(b"e") && memchr::memchr_iter(b'.', token).count() == 2).then_some(token)
}

/// The claims of a token whose signature is right and whose time has not run out.
pub(super) fn verify(token: &[u8], decoder: &Decoder) -> Result<Vec<u8>, Unreadable> {
    if token.len() > MAX_RECORD_BYTES {
        return Err(Unreadable::too_large(MAX_RECORD_BYTES));
    }
    let source = decoder.keys.as_ref().ok_or_else(|| {
        refusal("it is signed; set `canvas.keys` to the address or file of Canvas's public keys")
    })?;
    let not_a_token = || Unreadable::malformed("it is neither JSON nor a signed body");
    let decode = |part: &[u8]| BASE64.decode(part).map_err(|_| not_a_token());
    let parts: Vec<&[u8]> = token.split(|byte| *byte == b'.').collect();
    let [header, claims, signature] = parts[..] else { return Err(not_a_token()) };
    let signed = &token[..header.len() + 1 + claims.len()];

    let header: Header = serde_json::from_slice(&decode(header)?).map_err(|_| not_a_token())?;
    if header.alg != "RS256" || header.crit.is_some() {
        return Err(refusal("it is not signed with plain RS256"));
    }
    let keys = source
        .keys_for(&header.kid)
        .map_err(|cause| Unreadable { reason: RejectReason::KeysUnavailable, cause })?;
    let key = keys.key(&header.kid).ok_or_else(|| refusal("its key is not in `canvas.keys`"))?;
    let signature = decode(signature)?;
    let is_right = Verifier::new(MessageDigest::sha256(), key)
        .and_then(|mut verifier| verifier.verify_oneshot(&signature, signed));
    if !is_right.unwrap_or(false) {
        return Err(refusal("its signature is wrong"));
    }

    let claims = decode(claims)?;
    let Validity { exp, nbf } = serde_json::from_slice(&claims)
        .map_err(|_| Unreadable::malformed("its claims are not a JSON object with sound times"))?;
    // A token that waited in Kafka is judged as on its arrival there.
    let now = decoder.arrival.unwrap_or(decoder.now).timestamp() as f64;
    if exp.is_some_and(|expiry| now >= expiry + LEEWAY_SECONDS) {
        return Err(refusal("its signature has expired"));
    }
    if nbf.is_some_and(|start| now < start - LEEWAY_SECONDS) {
        return Err(refusal("its signature is not valid yet; check this machine's clock"));
    }
    Ok(claims)
}

pub(super) fn refusal(cause: &str) -> Unreadable {
    Unreadable { reason: RejectReason::BadSignature, cause: cause.to_owned() }
}
