//! The key `samplers`: how each sampler filters and wraps. The textures themselves are not stored.

use uniform_glsl::shown;

use super::json::{Fault, Json, Kind, Member, Named, Object};
use crate::{
    error::{Error, Result},
    resource::{AnySampler, Filter, SamplerType, Sampling, Wrap},
    uniform::{Field, Reflect, Setting, Type},
};

const FILTERS: [Named<Filter>; 2] = [Named(Filter::Nearest, "Nearest"), Named(Filter::Linear, "Linear")];
const WRAPS: [Named<Wrap>; 3] =
    [Named(Wrap::Clamp, "Clamp"), Named(Wrap::Repeat, "Repeat"), Named(Wrap::Mirror, "Mirror")];

/// Adds the key to `object`, if any sampler among `values` differs from what loading `object` gives without the key.
///
/// `reopened` is the result of that loading. A texture that it lacks is an error, unless `may_lose_texture` is true of
/// the field's name.
pub(super) fn write(
    object: &mut Json,
    values: &Setting,
    reopened: &dyn Reflect,
    may_lose_texture: &dyn Fn(&str) -> bool,
) -> Result<()> {
    let mut sampler_fields = Vec::new();
    find_in_struct(&reopened.describe(), values, "", &mut sampler_fields);
    let mut changed = Vec::new();
    for SamplerField { name, value } in sampler_fields {
        let reopened_value = reopened.get_by_name(&name)?;
        if *value == reopened_value {
            continue;
        }
        if textures_of(value) != textures_of(&reopened_value) && !may_lose_texture(&name) {
            let advice = "connect it to a pass, unset it, or save with `Catalog::leave_out_textures`";
            let reason = format!("holds a texture of its own, which a preset cannot store; {advice}");
            return Err(Error::Value { field: format!("`{}`", shown(&name)), reason });
        }
        let json = to_json(value);
        if json.to_string() != to_json(&reopened_value).to_string() {
            changed.push(Member::new(&name, json));
        }
    }
    if !changed.is_empty() {
        object.add_member(Member::new("samplers", Json::object(changed)));
    }
    Ok(())
}

/// A field, at any depth, that holds a sampler or an array of samplers.
struct SamplerField<'a> {
    /// The field's whole name, such as `lights[1].shadow_map`.
    name: String,
    value: &'a Setting,
}

fn find_in_struct<'a>(fields: &[Field], values: &'a Setting, prefix: &str, found: &mut Vec<SamplerField<'a>>) {
    let Setting::Struct(values) = values else { return };
    for (field, (_, value)) in fields.iter().zip(values) {
        let name = format!("{prefix}{}", field.ident);
        match field.ty.innermost() {
            Type::Sampler(_) => found.push(SamplerField { name, value }),
            Type::Struct(schema) => find_in_structs(schema.fields, value, &name, found),
            _ => {}
        }
    }
}

/// Does what [`find_in_struct`] does, for a struct or an array of structs.
fn find_in_structs<'a>(fields: &[Field], value: &'a Setting, name: &str, found: &mut Vec<SamplerField<'a>>) {
    let Setting::List(items) = value else { return find_in_struct(fields, value, &format!("{name}."), found) };
    for (index, item) in items.iter().enumerate() {
        find_in_structs(fields, item, &format!("{name}[{index}]"), found);
    }
}

/// The samplers in `value` that have a texture, all with the default sampling, so that only the textures are compared.
fn textures_of(value: &Setting) -> Vec<AnySampler> {
    match value {
        Setting::Sampler(_, sampler) if sampler.texture.is_some() => {
            vec![AnySampler { sampling: Sampling::default(), ..sampler.clone() }]
        }
        Setting::List(items) => items.iter().flat_map(textures_of).collect(),
        _ => Vec::new(),
    }
}

fn to_json(value: &Setting) -> Json {
    match value {
        Setting::Sampler(_, sampler) => write_sampling(sampler.sampling),
        Setting::List(items) => Json::list(items.iter().map(to_json)),
        _ => Kind::Null.into(),
    }
}

fn write_sampling(Sampling { filter, wrap, mipmaps }: Sampling) -> Json {
    let mut members = vec![
        Member::new("filter", Json::name_of(filter, &FILTERS)),
        Member::new("wrap", Json::list(wrap.map(|wrap| Json::name_of(wrap, &WRAPS)))),
    ];
    if let Some(filter) = mipmaps {
        members.push(Member::new("mipmaps", Json::name_of(filter, &FILTERS)));
    }
    Json::object(members)
}

/// Sets the sampling of each field that the key of `object` names. A sampler keeps any texture that it has.
pub(super) fn read(object: Object, values: &mut dyn Reflect) -> Result<(), Fault> {
    for Member { key: name, value: json } in object.members_at("samplers")? {
        let current = values.get_by_name(name).map_err(|refusal| json.fault(refusal))?;
        let Some(&Type::Sampler(ty)) = values.type_by_name(name).as_ref().map(Type::innermost) else {
            return Err(json.fault(format!("`{}` is not a sampler", shown(name))));
        };
        values.set_by_name(name, to_setting(json, ty, &current)?).map_err(|refusal| json.fault(refusal))?;
    }
    Ok(())
}

/// The reverse of [`to_json`]. The textures come from `current`, the value that is being replaced.
fn to_setting(json: &Json, ty: SamplerType, current: &Setting) -> Result<Setting, Fault> {
    match &json.kind {
        Kind::Null => Ok(Setting::None),
        Kind::List(items) => {
            let current_items = if let Setting::List(items) = current { &items[..] } else { &[] };
            let mut settings = Vec::new();
            for (index, item) in items.iter().enumerate() {
                settings.push(to_setting(item, ty, current_items.get(index).unwrap_or(&Setting::None))?);
            }
            Ok(Setting::List(settings))
        }
        _ => {
            let mut sampler =
                if let Setting::Sampler(_, sampler) = current { sampler.clone() } else { AnySampler::default() };
            sampler.sampling = read_sampling(json)?;
            Ok(Setting::Sampler(ty, sampler))
        }
    }
}

fn read_sampling(json: &Json) -> Result<Sampling, Fault> {
    let object = Object::of(json, "a sampler")?;
    object.refuse_other_keys(&["filter", "wrap", "mipmaps"])?;
    let mut sampling = Sampling::default();
    if let Some(filter) = object.get("filter") {
        sampling.filter = filter.to_variant("`filter`", &FILTERS)?;
    }
    if let Some(wrap) = object.get("wrap") {
        let [x, y, z] = wrap.to_list("`wrap`")? else { return Err(wrap.fault("`wrap` must have three items")) };
        let read_wrap = |json: &Json| json.to_variant("`wrap`", &WRAPS);
        sampling.wrap = [read_wrap(x)?, read_wrap(y)?, read_wrap(z)?];
    }
    if let Some(mipmaps) = object.get("mipmaps").filter(|json| !json.is_null()) {
        sampling.mipmaps = Some(mipmaps.to_variant("`mipmaps`", &FILTERS)?);
    }
    Ok(sampling)
}
