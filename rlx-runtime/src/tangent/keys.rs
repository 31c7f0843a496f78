//! The keys of maps that carry derivatives.

use alloc::string::String;
use alloc::vec::Vec;

use super::Differentiable;

/// A key that is nothing but its bytes.
#[diagnostic::on_unimplemented(
    message = "a map with keys of the type `{Self}` cannot carry a derivative",
    note = "keys are integers, `bool`, `char`, strings, tuples, arrays and vectors of keys, and types of those with `#[derive(Differentiable)]`"
)]
pub trait MapKey: Differentiable + Sized {
    /// The same key in a tangent, which borrows nothing.
    type Lasting: MapKey<Lasting = Self::Lasting> + Clone + 'static;
    /// That key.
    fn lasting(&self) -> Self::Lasting;
    /// Appends bytes that no other key starts with, and that sort as the keys do.
    fn encode(&self, bytes: &mut Vec<u8>);
}

pub(crate) fn bytes_of(key: &impl MapKey) -> Vec<u8> {
    let mut bytes = Vec::new();
    key.encode(&mut bytes);
    bytes
}

macro_rules! keys {
    ($($ty:ty: |$key:ident, $bytes:ident| $encode:expr),*) => {$(
        impl MapKey for $ty {
            type Lasting = Self;
            fn lasting(&self) -> Self {
                Clone::clone(self)
            }
            fn encode(&self, $bytes: &mut Vec<u8>) {
                let $key = self;
                $encode;
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty),*) => { keys!($($ty: |key, bytes| bytes.extend((key ^ <$ty>::MIN).to_be_bytes())),*); };
}
crate::for_all_integers!(integers);

keys! {
    bool: |key, bytes| bytes.push(u8::from(*key)),
    char: |key, bytes| u32::from(*key).encode(bytes),
    String: |key, bytes| encode_text(key, bytes)
}

/// UTF-8 has no byte 255.
fn encode_text(text: &str, bytes: &mut Vec<u8>) {
    bytes.extend(text.bytes().map(|byte| byte + 1).chain([0]));
}

/// A tangent gets a copy of the text, which the process keeps, once for each text.
#[cfg(feature = "std")]
impl MapKey for &str {
    type Lasting = &'static str;
    fn lasting(&self) -> &'static str {
        use std::collections::BTreeSet;
        use std::sync::{Mutex, PoisonError};

        static TEXTS: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let mut texts = TEXTS.lock().unwrap_or_else(PoisonError::into_inner);
        let text = texts.get(*self).copied().unwrap_or_else(|| String::from(*self).leak());
        texts.insert(text);
        text
    }
    fn encode(&self, bytes: &mut Vec<u8>) {
        encode_text(self, bytes);
    }
}

impl<K: MapKey, const N: usize> MapKey for [K; N] {
    type Lasting = [K::Lasting; N];
    fn lasting(&self) -> Self::Lasting {
        self.each_ref().map(K::lasting)
    }
    fn encode(&self, bytes: &mut Vec<u8>) {
        self.iter().for_each(|part| part.encode(bytes));
    }
}

impl<K: MapKey> MapKey for Vec<K> {
    type Lasting = Vec<K::Lasting>;
    fn lasting(&self) -> Self::Lasting {
        self.iter().map(K::lasting).collect()
    }
    fn encode(&self, bytes: &mut Vec<u8>) {
        for part in self {
            bytes.push(1);
            part.encode(bytes);
        }
        bytes.push(0);
    }
}

macro_rules! tuple {
    ($($index:tt $part:ident)*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($part: MapKey),*> MapKey for ($($part,)*) {
            type Lasting = ($($part::Lasting,)*);
            fn lasting(&self) -> Self::Lasting {
                ($(self.$index.lasting(),)*)
            }
            fn encode(&self, bytes: &mut Vec<u8>) {
                $(self.$index.encode(bytes);)*
            }
        }
    };
}
crate::for_each_tuple!(tuple);
