//! Parts of a [cached](crate::load_cached) library that are decoded only when they are first used. A run uses few of a
//! target's rules, and fewer still of the meanings of its instructions. Until then a part is a slice of the encoded library.

use bytes::Bytes;
use cranelift_entity::{EntityRef, Keys};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index};
use std::sync::OnceLock;

thread_local! {
    /// What is being decoded. serde hands its parts no context, so this is how they come to share it.
    static WHOLE: RefCell<Bytes> = const { RefCell::new(Bytes::new()) };
}

pub(crate) fn try_decode<T: DeserializeOwned>(bytes: &Bytes) -> Option<T> {
    let outer = WHOLE.replace(bytes.clone());
    let value = postcard::from_bytes(bytes).ok();
    WHOLE.set(outer);
    value
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &Bytes) -> T {
    try_decode(bytes).expect("these bytes were encoded by the same code")
}

fn shared(part: &[u8]) -> Bytes {
    WHOLE.with_borrow(|whole| whole.slice_ref(part))
}

/// It stands in for its value.
#[derive(Clone)]
pub struct Deferred<T> {
    value: OnceLock<T>,
    /// What the value is decoded from, if it is not there.
    encoded: Bytes,
}

impl<T> From<T> for Deferred<T> {
    fn from(value: T) -> Self {
        Deferred { value: value.into(), encoded: Bytes::new() }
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
        self.value.get_or_init(|| decode(&self.encoded))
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
        Ok(Deferred { value: OnceLock::new(), encoded: shared(Deserialize::deserialize(deserializer)?) })
    }
}

/// A vector with typed indexes, whose items are each decoded when they are first used.
pub struct DeferredMap<K, V> {
    items: Vec<OnceLock<Box<V>>>,
    /// What the items are decoded from, if they are not there, and where each starts and ends in that.
    encoded: Bytes,
    bounds: Vec<u32>,
    keys: PhantomData<K>,
}

impl<K: EntityRef, V: DeserializeOwned> DeferredMap<K, V> {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn keys(&self) -> Keys<K> {
        Keys::with_len(self.len())
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &V)> + ExactSizeIterator + Clone {
        (0..self.len()).map(|index| (K::new(index), &self[K::new(index)]))
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + ExactSizeIterator + Clone {
        self.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut V> {
        self.values().for_each(drop);
        self.items.iter_mut().filter_map(|item| Some(&mut **item.get_mut()?))
    }

    pub fn into_values(self) -> impl Iterator<Item = V> {
        self.values().for_each(drop);
        self.items.into_iter().filter_map(|item| Some(*item.into_inner()?))
    }

    pub fn push(&mut self, value: V) -> K {
        self.items.push(Box::new(value).into());
        K::new(self.len() - 1)
    }
}

impl<K: EntityRef, V: DeserializeOwned> Index<K> for DeferredMap<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        let bound = |index: usize| self.bounds[index] as usize;
        self.items[key.index()].get_or_init(|| decode(&self.encoded.slice(bound(key.index())..bound(key.index() + 1))))
    }
}

impl<K, V> Default for DeferredMap<K, V> {
    fn default() -> Self {
        [].into_iter().collect()
    }
}

impl<K, V> FromIterator<V> for DeferredMap<K, V> {
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Self {
        let items = values.into_iter().map(|value| Box::new(value).into()).collect();
        DeferredMap { items, encoded: Bytes::new(), bounds: Vec::new(), keys: PhantomData }
    }
}

impl<K: EntityRef, V: DeserializeOwned + Serialize> Serialize for DeferredMap<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut encoded, mut bounds) = (Vec::new(), vec![0]);
        for value in self.values() {
            encoded = postcard::to_extend(value, encoded).map_err(serde::ser::Error::custom)?;
            bounds.push(encoded.len() as u32);
        }
        // postcard writes a sequence of bytes just as it writes a slice of them.
        (bounds, encoded).serialize(serializer)
    }
}

impl<'de, K, V> Deserialize<'de> for DeferredMap<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (bounds, encoded) = <(Vec<u32>, &[u8])>::deserialize(deserializer)?;
        let items = bounds.iter().skip(1).map(|_| OnceLock::new()).collect();
        Ok(DeferredMap { items, encoded: shared(encoded), bounds, keys: PhantomData })
    }
}
