//! YAML into values, within bounds that aliases cannot multiply past.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, IgnoredAny, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::Value;

use crate::front_matter::Values;
use crate::front_matter::block::MAX_DEPTH;

/// The most memory that the values may take, roughly.
const MAX_BYTES: usize = 16 << 20;
/// The scanner's time grows with the square of their depth, which cannot be known without it.
const MAX_BRACKETS: usize = 4096;

pub(in crate::front_matter) fn parse(source: &str) -> Result<Values, String> {
    match value(source)? {
        Value::Object(values) => Ok(values),
        Value::Null => Ok(Values::new()),
        _ => Err("it must be keys with values".to_owned()),
    }
}

pub(super) fn value(source: &str) -> Result<Value, String> {
    if memchr::memchr2_iter(b'[', b'{', source.as_bytes()).count() > MAX_BRACKETS {
        return Err(format!("it has over {MAX_BRACKETS} brackets"));
    }
    let reader = Reader { room: &Cell::new(MAX_BYTES), depth: 0 };
    let values = reader.deserialize(serde_yaml::Deserializer::from_str(source));
    // serde_yaml has a bound of its own, which its message does not explain.
    let repeated = "its aliases are followed over 100 times for each item that is written out";
    values.map_err(|error| error.to_string().replace("repetition limit exceeded", repeated))
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    room: &'a Cell<usize>,
    depth: usize,
}

impl Reader<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let left = self.room.get().checked_sub(bytes).ok_or_else(|| E::custom("its aliases expand to over 16 MiB"))?;
        self.room.set(left);
        Ok(())
    }

    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        let too_deep = || E::custom(format_args!("it is nested over {MAX_DEPTH} levels deep"));
        (self.depth < MAX_DEPTH).then_some(Self { depth: self.depth + 1, ..self }).ok_or_else(too_deep)
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.spend(size_of::<Value>())?;
        deserializer.deserialize_any(self)
    }
}

/// A number that JSON cannot hold exactly becomes a string.
impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(i64::try_from(value).map_or_else(|_| value.to_string().into(), Value::from))
    }

    fn visit_i128<E>(self, value: i128) -> Result<Value, E> {
        Ok(value.to_string().into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok(value.to_string().into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(if value.is_finite() { value.into() } else { value.to_string().into() })
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Value, E> {
        self.spend(value.len()).map(|()| value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        std::iter::from_fn(|| items.next_element_seed(inner).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let (inner, mut values) = (self.deeper()?, Values::new());
        while let Some(key) = entries.next_key::<String>()? {
            self.spend(key.len())?;
            if values.contains_key(&key) {
                return Err(de::Error::custom(format_args!("the key {key:?} is given twice")));
            }
            values.insert(key, entries.next_value_seed(inner)?);
        }
        Ok(values.into())
    }

    /// A tag is dropped.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        tagged.variant::<IgnoredAny>()?.1.newtype_variant_seed(self)
    }
}
