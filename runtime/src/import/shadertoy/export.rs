//! Reading the JSON that the site and its API export.
//!
//! The site adds keys at will, so unknown keys are ignored. The API says `ctype` and `src` where the site says `type` and
//! `filepath`, and has numbers for ids where the site has strings.

use uniform_glsl::shown;

use super::toy::{Channel, Code, Contents, Mentions, Toy, ToyPass};
use crate::{
    chain::PictureFile,
    gpu::OpenAs,
    import::Origin,
    preset::json::{Fault, Json, Kind, Named, Object},
    resource::{Sampling, Wrap},
};

const FILTERS: [Named<Sampling>; 3] =
    [Named(Sampling::NEAREST, "nearest"), Named(Sampling::LINEAR, "linear"), Named(Sampling::TRILINEAR, "mipmap")];
const WRAPS: [Named<Wrap>; 2] = [Named(Wrap::Clamp, "clamp"), Named(Wrap::Repeat, "repeat")];

/// One of the four buffers, with the ids that stand for it.
struct Buffer {
    name: &'static str,
    site_id: &'static str,
    api_id: i64,
}

const BUFFERS: [Buffer; 4] = [
    Buffer { name: "Buffer A", site_id: "4dXGR8", api_id: 257 },
    Buffer { name: "Buffer B", site_id: "XsXGR8", api_id: 258 },
    Buffer { name: "Buffer C", site_id: "4sXGR8", api_id: 259 },
    Buffer { name: "Buffer D", site_id: "XdfGR8", api_id: 260 },
];

/// An item of `renderpass`, with the name that the site's editor gives its tab.
struct Tab<'a> {
    name: &'static str,
    object: Object<'a>,
}

pub(super) fn read(origin: &Origin) -> Result<Toy, Fault> {
    let tree = Json::parse(&origin.text)?;
    let list = find_shader(&tree)?.require("renderpass")?;
    let mut tabs: Vec<Tab> = Vec::new();
    for json in list.to_list("`renderpass`")? {
        let object = Object::of(json, "a pass")?;
        let name = name_of_tab(object)?;
        if tabs.iter().any(|tab| tab.name == name) {
            return Err(json.fault(format!("there is a second pass `{name}`")));
        }
        tabs.push(Tab { name, object });
    }

    let mut take = |name: &str| tabs.iter().position(|tab| tab.name == name).map(|index| tabs.remove(index));
    let common = take("Common").map(|tab| read_code(&tab)).transpose()?;
    let image = take("Image").ok_or_else(|| list.fault("there is no pass of the `type` \"image\""))?;
    // The site draws the buffers in the order of the list, which is not always that of their letters.
    tabs.push(image);

    let mut passes = Vec::new();
    for tab in &tabs {
        let code = read_code(tab)?;
        let mentions = Mentions { common: common.as_ref(), code: &code };
        if !mentions.has("mainImage") {
            return Err(tab.object.require("code")?.fault(format!("`{}` has no function `mainImage`", tab.name)));
        }
        let channels = read_channels(tab, &mentions, &tabs, origin)?;
        passes.push(ToyPass { code, is_buffer: tab.name != "Image", channels });
    }
    Ok(Toy { common, passes })
}

/// The one shader of an export. It stands alone, under `Shader`, in a list, or in a list under `shaders`.
fn find_shader(tree: &Json) -> Result<Object<'_>, Fault> {
    if let Kind::List(shaders) = &tree.kind {
        let [only] = &shaders[..] else {
            return Err(tree.fault(format!("this list has {} shaders; save the one to import alone", shaders.len())));
        };
        return find_shader(only);
    }
    let object = Object::of(tree, "a Shadertoy export")?;
    match object.get("Shader").or_else(|| object.get("shaders")) {
        Some(inner) => find_shader(inner),
        None => Ok(object),
    }
}

fn name_of_tab(pass: Object) -> Result<&'static str, Fault> {
    let kind = pass.require("type")?;
    match kind.to_text("`type`")? {
        "image" => Ok("Image"),
        "common" => Ok("Common"),
        "buffer" => {
            let output = pass.items_at("outputs")?.first().ok_or_else(|| kind.fault("a buffer needs `outputs`"))?;
            name_of_buffer(Object::of(output, "an output")?.require("id")?)
        }
        other => {
            let supported = "only Image, Common and Buffers A to D are";
            Err(kind.fault(format!("a pass of the type \"{}\" is not supported; {supported}", shown(other))))
        }
    }
}

fn name_of_buffer(id: &Json) -> Result<&'static str, Fault> {
    let has_id = |buffer: &&Buffer| match &id.kind {
        Kind::Int(number) => *number == buffer.api_id,
        Kind::Text(text) => text == buffer.site_id || text.parse() == Ok(buffer.api_id),
        _ => false,
    };
    let buffer = BUFFERS.iter().find(has_id);
    buffer.map(|buffer| buffer.name).ok_or_else(|| id.must_be("`id`", "that of a buffer, such as 257 to 260"))
}

fn read_code(tab: &Tab) -> Result<Code, Fault> {
    Ok(Code::new(tab.name.to_owned(), tab.object.require("code")?.to_text("`code`")?.to_owned()))
}

/// Reads the `inputs` of one of the `tabs`, which are in the order of drawing.
fn read_channels(tab: &Tab, mentions: &Mentions, tabs: &[Tab], origin: &Origin) -> Result<[Channel; 4], Fault> {
    let mut channels: [Option<Channel>; 4] = Default::default();
    for json in tab.object.items_at("inputs")? {
        let input = Object::of(json, "an input")?;
        let number = input.require("channel")?;
        let Kind::Int(index @ 0..=3) = number.kind else { return Err(number.must_be("`channel`", "0, 1, 2 or 3")) };
        // Many shaders have music that they only play, or a texture that they no longer read.
        if !mentions.has_channel(index as usize) {
            continue;
        }
        let place = format!("`iChannel{index}` of `{}`", tab.name);
        let channel = read_channel(input, tabs, origin)
            .map_err(|fault| Fault { reason: format!("in {place}: {}", fault.reason), ..fault })?;
        if channels[index as usize].replace(channel).is_some() {
            return Err(number.fault(format!("{place} is given twice")));
        }
    }
    Ok(channels.map(Option::unwrap_or_default))
}

fn read_channel(input: Object, tabs: &[Tab], origin: &Origin) -> Result<Channel, Fault> {
    let sampler = input.get("sampler").map(|json| Object::of(json, "`sampler`")).transpose()?;
    let setting = |key: &str| sampler.and_then(|sampler| sampler.get(key));
    let filter = setting("filter").map_or(Ok(Sampling::LINEAR), |json| json.to_variant("`filter`", &FILTERS))?;
    let wrap = setting("wrap").map_or(Ok(Wrap::Clamp), |json| json.to_variant("`wrap`", &WRAPS))?;
    let is_upright = setting("vflip").map_or(Ok(true), |json| read_flag(json, "`vflip`"))?;
    let is_srgb = setting("srgb").map_or(Ok(false), |json| read_flag(json, "`srgb`"))?;

    let kind = input.get("ctype").map_or_else(|| input.require("type"), Ok)?;
    let contents = match kind.to_text("`type`")? {
        "buffer" => {
            let name = name_of_buffer(input.require("id")?)?;
            // The site lets a channel read a buffer whose pass has been deleted.
            tabs.iter().position(|tab| tab.name == name).map_or(Contents::Empty, Contents::Buffer)
        }
        "texture" => {
            let mut file = find_picture(input.get("src").map_or_else(|| input.require("filepath"), Ok)?, origin)?;
            file.open_as = if is_srgb { OpenAs::Linear } else { OpenAs::Data };
            file.upside_down = !is_upright;
            Contents::Picture(file)
        }
        "video" | "webcam" => Contents::Input,
        other => {
            let supported = "only buffers, textures, videos and the webcam are";
            return Err(kind.fault(format!("an input of the type \"{}\" is not supported; {supported}", shown(other))));
        }
    };
    Ok(Channel { contents, sampling: filter.wrap(wrap) })
}

/// The site writes its flags as strings.
fn read_flag(json: &Json, what: &str) -> Result<bool, Fault> {
    match &json.kind {
        Kind::Text(text) => text.parse().map_err(|_| json.must_be(what, "true or false")),
        _ => json.to_bool(what),
    }
}

/// Finds the file that a path on the site stands for: at that path from the export's folder, or in the folder itself.
fn find_picture(json: &Json, origin: &Origin) -> Result<PictureFile, Fault> {
    let path = json.to_text("the path of a texture")?.trim_start_matches('/');
    let name = path.rsplit('/').next().unwrap_or(path);
    let located = origin.locate(path).or_else(|_| origin.locate(name));
    located.map(PictureFile::new).map_err(|error| json.fault(format!("an export holds no pictures: {error}")))
}
