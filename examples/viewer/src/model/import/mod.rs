//! Reads glTF 2.0.
//!
//! The `gltf` crate parses the file. Its checks and its readers panic on some broken files, so this works on its plain
//! structs, and checks each index and size where it is used.

mod accessor;
mod animation;
mod files;
mod material;
mod mesh;
mod skin;

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeSet, HashMap},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use gltf::json::{self, Index, Root, root::Get, validation::Checked};
use uniformly::glam::{Mat4, Quat, Vec3};

use super::{Model, Node, Part, Pose, animation::rotation};

const EXTENSIONS: [&str; 4] =
    ["KHR_materials_emissive_strength", "KHR_materials_unlit", "KHR_mesh_quantization", "KHR_texture_transform"];

/// A small file can name the same data any number of times, so what it unpacks to is bounded too.
const MOST_BYTES: u64 = 2 << 30;

struct Import<'a> {
    root: &'a Root,
    folder: &'a Path,
    buffers: Vec<Vec<u8>>,
    bytes_left: Cell<u64>,
    lacks: RefCell<BTreeSet<String>>,
}

/// A model so far, and where the file's objects went in it. Only those that the scene uses are read.
#[derive(Default)]
struct Built {
    model: Model,
    nodes: HashMap<usize, usize>,
    meshes: HashMap<usize, Vec<Part>>,
    materials: HashMap<Option<usize>, usize>,
    images: HashMap<usize, usize>,
}

impl Model {
    /// Reads a .gltf or a .glb, with the files that it names.
    pub fn open(path: &Path) -> Result<Self> {
        let read = || {
            let (root, blob) = files::parse(&files::read(path, MOST_BYTES)?)?;
            let (folder, bytes_left) = (path.parent().unwrap_or(path), MOST_BYTES.into());
            let mut import = Import { root: &root, folder, buffers: Vec::new(), bytes_left, lacks: Default::default() };
            import.check_extensions()?;
            import.buffers = import.buffers(blob)?;
            import.model()
        };
        read().with_context(|| format!("cannot open {}", path.display()))
    }
}

impl Import<'_> {
    fn check_extensions(&self) -> Result<()> {
        let is_unknown = |name: &&String| !EXTENSIONS.contains(&name.as_str());
        if let Some(name) = self.root.extensions_required.iter().find(is_unknown) {
            bail!("it requires the extension {name}, which the viewer lacks");
        }
        self.root.extensions_used.iter().filter(is_unknown).for_each(|name| self.lack(name));
        Ok(())
    }

    fn model(self) -> Result<Model> {
        let (mut built, mut skinned) = (Built::default(), Vec::new());
        let mut waiting: Vec<_> = self.roots()?.into_iter().rev().map(|index| (index, None)).collect();
        while let Some((index, parent)) = waiting.pop() {
            let (node, place) = (self.get(index)?, built.model.nodes.len());
            let is_new = built.nodes.insert(index.value(), place).is_none();
            ensure!(is_new, "node {index} is its own ancestor, or has two parents");
            let read = self.node(node, parent, &mut built).with_context(|| format!("node {index}"))?;
            built.model.nodes.push(read);
            skinned.extend(node.mesh.zip(node.skin).map(|(mesh, skin)| (place, mesh, skin)));
            waiting.extend(node.children.iter().flatten().rev().map(|&child| (child, Some(place))));
        }
        for (index, animation) in self.root.animations.iter().enumerate() {
            let read = self.animation(index, animation, &built.nodes).with_context(|| format!("animation {index}"))?;
            built.model.animations.extend(Some(read).filter(|read| !read.channels.is_empty()));
        }
        self.skins(&skinned, &mut built)?;
        let mut model = built.model;
        model.lacks = self.lacks.take().into_iter().collect();
        let lacks = if model.lacks.is_empty() { "" } else { ", and the viewer lacks " };
        ensure!(!model.meshes.is_empty(), "its scene has no triangles{lacks}{}", model.lacks.join(", "));
        Ok(model)
    }

    fn roots(&self) -> Result<Vec<Index<json::Node>>> {
        if self.root.scenes.len() > 1 {
            self.lack("scenes other than the default");
        }
        let scene = self.root.scene.map(|scene| self.get(scene)).transpose()?.or(self.root.scenes.first());
        Ok(scene.map(|scene| scene.nodes.clone()).unwrap_or_else(|| {
            let children: BTreeSet<_> =
                self.root.nodes.iter().flat_map(|node| node.children.iter().flatten()).collect();
            (0..self.root.nodes.len() as u32).map(Index::new).filter(|node| !children.contains(node)).collect()
        }))
    }

    fn node(&self, node: &json::Node, parent: Option<usize>, built: &mut Built) -> Result<Node> {
        if node.camera.is_some() {
            self.lack("the file's cameras");
        }
        let pose = Pose {
            matrix: node.matrix.as_ref().map(Mat4::from_cols_array),
            translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: node.rotation.map_or(Quat::IDENTITY, |turn| rotation(turn.0.into())),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        };
        let parts =
            node.mesh.filter(|_| node.skin.is_none()).map_or(Ok(Vec::new()), |mesh| self.parts(mesh, None, built))?;
        Ok(Node { parent, pose, parts })
    }

    fn get<T>(&self, index: Index<T>) -> Result<&T>
    where
        Root: Get<T>,
    {
        let kind = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
        self.root.get(index).with_context(|| format!("there is no {} {index}", kind.to_lowercase()))
    }

    fn lack(&self, feature: &str) {
        self.lacks.borrow_mut().insert(feature.to_owned());
    }

    /// Call it before allocating.
    fn spend(&self, count: u64, bytes_of_each: u64) -> Result<()> {
        let left = self.bytes_left.get().checked_sub(count.saturating_mul(bytes_of_each));
        self.bytes_left.set(left.with_context(|| format!("it takes more than the limit of {} GiB", MOST_BYTES >> 30))?);
        Ok(())
    }
}

fn known<T: Copy>(value: Checked<T>, field: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => bail!("its `{field}` is not one of glTF's"),
    }
}
