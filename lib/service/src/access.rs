//! Who may call a program.

use http::HeaderMap;

use crate::peer::Peer;
use crate::token::Token;

/// The rule by which callers are let in.
#[derive(Clone, Debug)]
pub enum Access {
    /// Those who send the token.
    Token(Token),
    /// The program's own user and root, on loopback.
    OwnUser,
    /// All, since the user has said so.
    Anyone,
}

/// Why a caller is kept out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denial {
    /// It has not sent the right token.
    NoToken,
    /// It is another user of the machine.
    OtherUser,
}

impl Access {
    /// Judges a request by its headers and its connection.
    pub fn check(&self, headers: &HeaderMap, peer: Option<&Peer>) -> Result<(), Denial> {
        match self {
            Self::Token(token) if !token.admits(headers) => Err(Denial::NoToken),
            Self::OwnUser if !peer.is_some_and(Peer::is_own_user) => Err(Denial::OtherUser),
            _ => Ok(()),
        }
    }
}
