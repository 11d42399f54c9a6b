//! The name by which a kept answer is read.

const DIGITS: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// `r` or `w`, then 128 random bits in base 62.
///
/// The letter says whether the tool may write, which must still be known once the answer is gone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handle(String);

impl Handle {
    pub const LEN: usize = 23;

    pub fn random(read_only: bool) -> Result<Self, getrandom::Error> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)?;
        let mut bits = u128::from_le_bytes(bytes);
        let mut text = String::from(if read_only { "r" } else { "w" });
        while text.len() < Self::LEN {
            text.push(DIGITS[(bits % 62) as usize].into());
            bits /= 62;
        }
        Ok(Self(text))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let is_handle = text.len() == Self::LEN
            && text.starts_with(['r', 'w'])
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_handle.then(|| Self(text.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_of_a_read(&self) -> bool {
        self.0.starts_with('r')
    }
}
