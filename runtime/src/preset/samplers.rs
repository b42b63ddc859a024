//! The `samplers` of a pass: how each reads its texture. The textures themselves are not stored.

use uniform_glsl::shown;

use super::{Fault, Json, Kind, Members};
use crate::{
    error::{Error, Result},
    resource::{AnySampler, Filter, Sampling, Wrap},
    uniform::{Field, Form, Reflect, Setting, Type},
};

const FILTERS: [(Filter, &str); 2] = [(Filter::Nearest, "Nearest"), (Filter::Linear, "Linear")];
const WRAPS: [(Wrap, &str); 3] = [(Wrap::Clamp, "Clamp"), (Wrap::Repeat, "Repeat"), (Wrap::Mirror, "Mirror")];

/// The fields of samplers in `settings` that differ from those of the pass as it would be `reopened`, by their names.
///
/// A texture that it would lack is an error, unless `may_leave_out` allows that for the name.
pub(super) fn write(
    settings: &Setting,
    reopened: &dyn Reflect,
    may_leave_out: &dyn Fn(&str) -> bool,
) -> Result<Option<Json>> {
    let mut fields = Vec::new();
    find_in_struct(&reopened.describe(), settings, "", &mut fields);
    let mut changed = Vec::new();
    for (name, setting) in &fields {
        let theirs = reopened.get_by_name(name)?;
        if **setting == theirs {
            continue;
        }
        if !has_textures_of(&theirs, setting) && !may_leave_out(name) {
            let advice = "connect it to a pass, unset it, or save with `Catalog::leave_out_textures`";
            let reason = format!("holds a texture of its own, which a preset cannot store; {advice}");
            return Err(Error::Value { field: format!("`{}`", shown(name)), reason });
        }
        let json = to_json(setting);
        if json.to_string() != to_json(&theirs).to_string() {
            changed.push((name.as_str(), json));
        }
    }
    Ok((!changed.is_empty()).then(|| Json::object(changed)))
}

/// Collects each field that holds a sampler or an array of them, with its whole name.
fn find_in_struct<'a>(fields: &[Field], setting: &'a Setting, prefix: &str, found: &mut Vec<(String, &'a Setting)>) {
    let Setting::Struct(settings) = setting else { return };
    for (field, (_, setting)) in fields.iter().zip(settings) {
        match field.ty.innermost() {
            Type::Sampler(_) => found.push((format!("{prefix}{}", field.ident), setting)),
            Type::Struct(schema) => {
                find_in_elements(schema.fields, setting, &format!("{prefix}{}", field.ident), found)
            }
            _ => {}
        }
    }
}

fn find_in_elements<'a>(fields: &[Field], setting: &'a Setting, name: &str, found: &mut Vec<(String, &'a Setting)>) {
    let Setting::List(items) = setting else { return find_in_struct(fields, setting, &format!("{name}."), found) };
    for (index, item) in items.iter().enumerate() {
        find_in_elements(fields, item, &format!("{name}[{index}]"), found);
    }
}

/// Whether two values of one field hold the same textures, and no others.
fn has_textures_of(one: &Setting, other: &Setting) -> bool {
    fn textures(setting: &Setting) -> Vec<AnySampler> {
        match setting {
            Setting::Sampler(_, sampler) if sampler.image.is_some() => {
                vec![AnySampler { sampling: Sampling::default(), ..sampler.clone() }]
            }
            Setting::List(items) => items.iter().flat_map(textures).collect(),
            _ => Vec::new(),
        }
    }
    textures(one) == textures(other)
}

fn to_json(setting: &Setting) -> Json {
    match setting {
        Setting::Sampler(_, AnySampler { sampling: Sampling { filter, wrap, mipmaps }, .. }) => Json::object([
            ("filter", Json::named(*filter, &FILTERS)),
            ("wrap", Json::list(wrap.map(|wrap| Json::named(wrap, &WRAPS)))),
            ("mipmaps", mipmaps.map_or(Kind::Null.into(), |filter| Json::named(filter, &FILTERS))),
        ]),
        Setting::List(items) => Json::list(items.iter().map(to_json)),
        _ => Kind::Null.into(),
    }
}

/// Gives the samplers that the pass names their way of reading. They keep any texture that they have.
pub(super) fn read(pass: Members, values: &mut dyn Reflect) -> Result<(), Fault> {
    for (name, json) in pass.within("samplers")? {
        let own = values.get_by_name(name).map_err(|refusal| json.fault(refusal))?;
        let Some(&Type::Sampler(ty)) = values.type_by_name(name).as_ref().map(Type::innermost) else {
            return Err(json.fault(format!("`{}` is not a sampler", shown(name))));
        };
        let unset = Setting::initial(&Type::Sampler(ty), &Form::Plain, None);
        values.set_by_name(name, from_json(json, &own, &unset)?).map_err(|refusal| json.fault(refusal))?;
    }
    Ok(())
}

/// `own` is what stands in the value's place now, and `unset` is a sampler of the field's type.
fn from_json(json: &Json, own: &Setting, unset: &Setting) -> Result<Setting, Fault> {
    match &json.kind {
        Kind::Null => Ok(Setting::None),
        Kind::List(items) => {
            let owns = if let Setting::List(owns) = own { &owns[..] } else { &[] };
            let item = |(index, json)| from_json(json, owns.get(index).unwrap_or(unset), unset);
            items.iter().enumerate().map(item).collect::<Result<_, _>>().map(Setting::List)
        }
        _ => {
            let mut setting = if let Setting::Sampler(..) = own { own.clone() } else { unset.clone() };
            if let Setting::Sampler(_, sampler) = &mut setting {
                sampler.sampling = read_sampling(json)?;
            }
            Ok(setting)
        }
    }
}

fn read_sampling(json: &Json) -> Result<Sampling, Fault> {
    let members = Members::of(json, "a sampler")?.only(&["filter", "wrap", "mipmaps"])?;
    let mut sampling = Sampling::default();
    if let Some(filter) = members.get("filter") {
        sampling.filter = filter.choice("`filter`", &FILTERS)?;
    }
    if let Some(wrap) = members.get("wrap") {
        let [x, y, z] = wrap.items("`wrap`")? else { return Err(wrap.fault("`wrap` must have three items")) };
        sampling.wrap = [x.choice("`wrap`", &WRAPS)?, y.choice("`wrap`", &WRAPS)?, z.choice("`wrap`", &WRAPS)?];
    }
    if let Some(mipmaps) = members.get("mipmaps").filter(|json| !matches!(json.kind, Kind::Null)) {
        sampling.mipmaps = Some(mipmaps.choice("`mipmaps`", &FILTERS)?);
    }
    Ok(sampling)
}
