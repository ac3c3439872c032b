//! Sign-in links, sessions and tokens, each found by the hash of its secret.

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::{DateTime, Utc};

use super::sql::{Row, Transaction, values};
use super::{Store, settings};
use crate::domain::{Credential, CredentialKind, Holder, Token};

/// Past this, a person's oldest session ends, so signing in again and again fills nothing.
const MAX_SESSIONS_EACH: i64 = 50;
const TOKENS: &str = "SELECT name, scope, site, created, expires FROM tokens";
/// No address is empty.
const OPERATOR: &str = "";
/// How the names start of the settings that each end in a revoked token's hash.
const REVOKED: &str = "revoked token ";

impl Store {
    pub async fn add_credential(
        &self,
        kind: CredentialKind,
        hash: Vec<u8>,
        Credential { holder, expires }: Credential,
    ) -> Result<()> {
        let adding = self.write(move |store| {
            let holder = holder.address().unwrap_or(OPERATOR);
            store.execute("DELETE FROM credentials WHERE expires < ?1", &values![Utc::now()])?;
            if kind == CredentialKind::Session {
                store.execute(
                    "DELETE FROM credentials WHERE holder = ?1 AND kind = ?2 AND hash NOT IN (
                        SELECT hash FROM credentials WHERE holder = ?1 AND kind = ?2
                        ORDER BY expires DESC LIMIT ?3)",
                    &values![holder, kind as i64, MAX_SESSIONS_EACH - 1],
                )?;
            }
            let row = values![hash, kind as i64, holder, expires];
            store.insert("credentials (hash, kind, holder, expires)", "", [row])
        });
        adding.await.map(drop)
    }

    pub async fn credential(
        &self,
        kind: CredentialKind,
        hash: Vec<u8>,
        now: DateTime<Utc>,
    ) -> Result<Option<Credential>> {
        let sql = "SELECT holder, expires FROM credentials
                   WHERE hash = ?1 AND kind = ?2 AND expires > ?3";
        let reading = self.read(move |store| {
            store.select(sql, &values![hash, kind as i64, now], |row| {
                let address = Some(row.take::<String>()?).filter(|it| it != OPERATOR);
                Ok(Credential { holder: address.into(), expires: row.take()? })
            })
        });
        Ok(reading.await?.pop())
    }

    pub async fn has_operator_link(&self, now: DateTime<Utc>) -> Result<bool> {
        let sql =
            "SELECT count(*) FROM credentials WHERE holder = ?1 AND kind = ?2 AND expires > ?3";
        let params = values![OPERATOR, CredentialKind::Link as i64, now];
        Ok(self.read(move |store| store.select_one(sql, &params)).await? == Some(true))
    }

    pub async fn remove_credential(&self, hash: Vec<u8>) -> Result<()> {
        let sql = "DELETE FROM credentials WHERE hash = ?1";
        self.write(move |store| store.execute(sql, &values![hash])).await.map(drop)
    }

    /// Gives the number of links and sessions that were still valid.
    pub async fn remove_credentials_of(&self, holder: Holder, now: DateTime<Utc>) -> Result<u64> {
        let sql = "DELETE FROM credentials WHERE holder = ?1 AND expires > ?2";
        let removing = self.write(move |store| {
            store.execute(sql, &values![holder.address().unwrap_or(OPERATOR), now])
        });
        removing.await
    }

    /// Gives false if the name is taken.
    pub async fn add_token(&self, hash: Vec<u8>, token: Token) -> Result<bool> {
        let adding = self.write(move |store| {
            let Token { name, scope, site, created, expires } = token;
            let row = values![hash, name, scope.name(), site.as_str(), created, expires];
            let into = "tokens (hash, name, scope, site, created, expires)";
            store.insert(into, "ON CONFLICT (name) DO NOTHING", [row])
        });
        Ok(adding.await? > 0)
    }

    /// It may have expired.
    pub async fn token(&self, hash: Vec<u8>) -> Result<Option<Token>> {
        let sql = format!("{TOKENS} WHERE hash = ?1");
        Ok(self.read(move |store| store.select(&sql, &values![hash], read_token)).await?.pop())
    }

    pub async fn tokens(&self) -> Result<Vec<Token>> {
        self.read(|store| store.select(&format!("{TOKENS} ORDER BY name"), &[], read_token)).await
    }

    /// Gives false if there is none of that name.
    pub async fn remove_token(&self, name: String) -> Result<bool> {
        let removing = self.write(move |store| {
            let sql = "SELECT hash FROM tokens WHERE name = ?1";
            let hash = store.select_one(sql, &values![name])?;
            revoke_tokens(store, hash.as_slice())?;
            Ok(hash.is_some())
        });
        removing.await
    }
}

/// Deletes the tokens with these hashes, and remembers them so that no restore revives one.
pub(super) fn revoke_tokens(store: &dyn Transaction, hashes: &[Vec<u8>]) -> Result<()> {
    for hash in hashes {
        store.execute("DELETE FROM tokens WHERE hash = ?1", &values![hash.clone()])?;
        settings::set(store, &format!("{REVOKED}{}", BASE64_STANDARD.encode(hash)), "")?;
    }
    Ok(())
}

pub(super) fn revoked_tokens(store: &dyn Transaction) -> Result<Vec<Vec<u8>>> {
    let names = settings::names_from(store, REVOKED)?;
    names.iter().map(|name| Ok(BASE64_STANDARD.decode(&name[REVOKED.len()..])?)).collect()
}

fn read_token(row: &mut Row<'_>) -> Result<Token> {
    Ok(Token {
        name: row.take()?,
        scope: row.take::<String>()?.parse().map_err(anyhow::Error::msg)?,
        site: row.take::<String>()?.parse().map_err(anyhow::Error::msg)?,
        created: row.take()?,
        expires: row.take()?,
    })
}
