//! Choosing which channels of an EXR are the picture.
//!
//! An EXR has one or more parts, each with any number of named channels. A layer is the channels whose names are the same
//! up to the last dot, such as `ViewLayer.Combined.R` and `ViewLayer.Combined.G`.

use std::collections::BTreeMap;

use exr::meta::header::Header as Part;

/// The channels that make a picture.
pub struct Layer {
    /// The index of the part that has the channels.
    pub part: usize,
    /// For each of red, green, blue and alpha, the index of the part's channel that gives it.
    pub rgba_channels: [Option<usize>; 4],
}

impl Layer {
    /// Chooses the layer of the best [`Rank`], and the first among equals. Parts with deep data are left out.
    pub fn choose(parts: &[Part]) -> Option<Self> {
        let mut candidates = Vec::new();
        for (part, header) in parts.iter().enumerate().filter(|(_, header)| !header.deep) {
            for (name, channels) in channels_by_layer(header) {
                let content = Content::of(&channels);
                let rank = Rank { content, name: NameKind::of(&name) };
                candidates.push((rank, Self { part, rgba_channels: content.rgba_channels(&channels) }));
            }
        }
        candidates.into_iter().min_by_key(|(rank, _)| *rank).map(|(_, layer)| layer)
    }

    pub fn has_alpha(&self) -> bool {
        self.rgba_channels[3].is_some()
    }
}

/// How likely a layer is to be the picture. The least is the best, and content counts before the name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    content: Content,
    name: NameKind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NameKind {
    Unnamed,
    /// Blender calls the finished picture of a render `Combined`.
    Combined,
    Other,
}

impl NameKind {
    fn of(layer_name: &str) -> Self {
        if layer_name.is_empty() {
            Self::Unnamed
        } else if layer_name.ends_with("Combined") {
            Self::Combined
        } else {
            Self::Other
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    Color,
    Luminance,
    /// Numbers such as depths or normals.
    Data,
}

impl Content {
    fn of(channels: &[Channel]) -> Self {
        let has = |names: &[&str]| find(channels, names).is_some();
        if has(RED) || has(GREEN) || has(BLUE) {
            Self::Color
        } else if has(&["Y"]) && !has(&["X"]) {
            Self::Luminance
        } else {
            Self::Data
        }
    }

    fn rgba_channels(self, channels: &[Channel]) -> [Option<usize>; 4] {
        let nth = |position: usize| channels.get(position).map(|channel| channel.index);
        match self {
            Self::Color => [RED, GREEN, BLUE, ALPHA].map(|names| find(channels, names)),
            Self::Luminance => [&["Y"], &["Y"], &["Y"], ALPHA].map(|names| find(channels, names)),
            Self::Data if channels.len() == 1 => [nth(0), nth(0), nth(0), None],
            Self::Data => [nth(0), nth(1), nth(2), None],
        }
    }
}

const RED: &[&str] = &["R", "RED"];
const GREEN: &[&str] = &["G", "GREEN"];
const BLUE: &[&str] = &["B", "BLUE"];
const ALPHA: &[&str] = &["A", "ALPHA"];

struct Channel {
    /// The name after the last dot, in upper case.
    name: String,
    /// The index among all the channels of the part.
    index: usize,
}

fn channels_by_layer(part: &Part) -> BTreeMap<String, Vec<Channel>> {
    let mut layers = BTreeMap::<String, Vec<Channel>>::new();
    for (index, channel) in part.channels.list.iter().enumerate() {
        let full_name = channel.name.to_string();
        let (layer, name) = full_name.rsplit_once('.').unwrap_or(("", &full_name));
        layers.entry(layer.into()).or_default().push(Channel { name: name.to_ascii_uppercase(), index });
    }
    layers
}

/// The index of the first channel that has one of these names.
fn find(channels: &[Channel], names: &[&str]) -> Option<usize> {
    channels.iter().find(|channel| names.contains(&channel.name.as_str())).map(|channel| channel.index)
}
