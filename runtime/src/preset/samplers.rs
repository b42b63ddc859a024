//! The key `samplers`: how each sampler filters, wraps and compares. The textures themselves are not stored.

use uniform_glsl::shown;

use super::json::{Fault, Json, Kind, Member, Named, Object};
use crate::{
    error::{Error, Result},
    resource::{AnySampler, Border, Compare, Filter, SamplerState, SamplerType, Sampling, Wrap},
    uniform::{Field, Reflect, Setting, Type},
};

const FILTERS: [Named<Filter>; 2] = [Named(Filter::Nearest, "Nearest"), Named(Filter::Linear, "Linear")];
const WRAPS: [Named<Wrap>; 6] = [
    Named(Wrap::Clamp, "Clamp"),
    Named(Wrap::Repeat, "Repeat"),
    Named(Wrap::Mirror, "Mirror"),
    Named(Wrap::Border(Border::Transparent), "TransparentBorder"),
    Named(Wrap::Border(Border::Black), "BlackBorder"),
    Named(Wrap::Border(Border::White), "WhiteBorder"),
];
const COMPARISONS: [Named<Compare>; 8] = [
    Named(Compare::Never, "Never"),
    Named(Compare::Less, "Less"),
    Named(Compare::Equal, "Equal"),
    Named(Compare::LessOrEqual, "LessOrEqual"),
    Named(Compare::Greater, "Greater"),
    Named(Compare::NotEqual, "NotEqual"),
    Named(Compare::GreaterOrEqual, "GreaterOrEqual"),
    Named(Compare::Always, "Always"),
];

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
            let advice = "in a chain, feed it a file with `Feed::Picture` or connect it to a pass; \
                or unset it, or save with `Catalog::leave_out_textures`";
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
            vec![AnySampler { state: SamplerState::default(), ..sampler.clone() }]
        }
        Setting::List(items) => items.iter().flat_map(textures_of).collect(),
        _ => Vec::new(),
    }
}

fn to_json(value: &Setting) -> Json {
    match value {
        Setting::Sampler(_, sampler) => write_state(sampler.state),
        Setting::List(items) => Json::list(items.iter().map(to_json)),
        _ => Kind::Null.into(),
    }
}

/// The settings beside the sampling are left out at their defaults, so that an older version can open most presets.
fn write_state(state: SamplerState) -> Json {
    let SamplerState { sampling: Sampling { filter, wrap, mipmaps }, anisotropy, compare, uses_host_parameters } =
        state;
    let default = SamplerState::default();
    let mut members = vec![
        Member::new("filter", Json::name_of(filter, &FILTERS)),
        Member::new("wrap", Json::list(wrap.map(|wrap| Json::name_of(wrap, &WRAPS)))),
    ];
    if let Some(filter) = mipmaps {
        members.push(Member::new("mipmaps", Json::name_of(filter, &FILTERS)));
    }
    if anisotropy != default.anisotropy {
        members.push(Member::new("anisotropy", Json::number(anisotropy.into())));
    }
    if compare != default.compare {
        members.push(Member::new("compare", Json::name_of(compare, &COMPARISONS)));
    }
    if uses_host_parameters {
        members.push(Member::new("host_parameters", Kind::Bool(true)));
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
            sampler.state = read_state(json)?;
            Ok(Setting::Sampler(ty, sampler))
        }
    }
}

fn read_state(json: &Json) -> Result<SamplerState, Fault> {
    let object = Object::of(json, "a sampler")?;
    object.refuse_other_keys(&["filter", "wrap", "mipmaps", "anisotropy", "compare", "host_parameters"])?;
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
    let mut state = SamplerState::from(sampling);
    if let Some(anisotropy) = object.get("anisotropy") {
        let taps = anisotropy.to_number("`anisotropy`")?;
        if !(1.0..=255.0).contains(&taps) || taps.fract() != 0.0 {
            return Err(anisotropy.must_be("`anisotropy`", "a whole number from 1 to 255"));
        }
        state.anisotropy = taps as u8;
    }
    if let Some(compare) = object.get("compare") {
        state.compare = compare.to_variant("`compare`", &COMPARISONS)?;
    }
    if let Some(host_parameters) = object.get("host_parameters") {
        state.uses_host_parameters = host_parameters.to_bool("`host_parameters`")?;
    }
    Ok(state)
}
