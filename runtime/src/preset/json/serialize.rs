//! From a [`Json`] tree to any serde format.

use serde::{Serialize, Serializer, ser};

use super::{Json, Kind, print::shortest_double};

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.kind {
            // TOML refuses a unit, but would drop a `None` in silence, and the field would then load as its default.
            Kind::Null => serializer.serialize_unit().map_err(|error| {
                let advice = "store the preset as a string of JSON";
                ser::Error::custom(format!("the preset has a null, which this format refuses ({error}); {advice}"))
            }),
            Kind::Bool(flag) => serializer.serialize_bool(*flag),
            Kind::Int(int) => serializer.serialize_i64(*int),
            Kind::Float(float) => serializer.serialize_f64(shortest_double(*float)),
            Kind::Text(text) => serializer.serialize_str(text),
            Kind::List(items) => serializer.collect_seq(items),
            Kind::Object(members) => serializer.collect_map(members.iter().map(|member| (&member.key, &member.value))),
            Kind::OrderedObject(members) => {
                serializer.collect_seq(members.iter().map(|member| (&member.key, &member.value)))
            }
        }
    }
}
