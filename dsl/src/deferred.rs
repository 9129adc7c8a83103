//! Parts of a [cached](crate::load_cached) library that are decoded only when they are first used. A run uses few of a
//! target's rules, and fewer still of the meanings of its instructions.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

/// It stands in for its value.
#[derive(Clone)]
pub struct Deferred<T> {
    value: OnceLock<T>,
    /// What the value is decoded from, if it is not there.
    encoded: Box<[u8]>,
}

impl<T> From<T> for Deferred<T> {
    fn from(value: T) -> Self {
        Deferred { value: value.into(), encoded: Box::default() }
    }
}

impl<T: Default> Default for Deferred<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T> FromIterator<T> for Deferred<Vec<T>> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<'a, T: DeserializeOwned> IntoIterator for &'a Deferred<Vec<T>> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: DeserializeOwned> Deref for Deferred<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value.get_or_init(|| postcard::from_bytes(&self.encoded).expect("a digest vouches for the cache's bytes"))
    }
}

impl<T: DeserializeOwned> DerefMut for Deferred<T> {
    fn deref_mut(&mut self) -> &mut T {
        _ = Deref::deref(self);
        self.value.get_mut().expect("the value has just been decoded")
    }
}

impl<T: DeserializeOwned + fmt::Debug> fmt::Debug for Deferred<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        T::fmt(self, out)
    }
}

impl<T: DeserializeOwned + Serialize> Serialize for Deferred<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&postcard::to_allocvec::<T>(self).map_err(serde::ser::Error::custom)?)
    }
}

impl<'de, T> Deserialize<'de> for Deferred<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Deferred { value: OnceLock::new(), encoded: <&[u8]>::deserialize(deserializer)?.into() })
    }
}
