//! Meshes, as lists of triangles.

use anyhow::{Context, Result, bail, ensure};
use gltf::json::{
    Index, Mesh,
    mesh::{Mode, Primitive, Semantic},
    validation::Checked,
};
use uniformly::glam::{Mat4, Vec4};

use super::{Built, Import, known};
use crate::model::{Geometry, Part, Vertex};

/// About what drawing one part of one node takes.
const BYTES_OF_PART: u64 = 1024;

impl Import<'_> {
    /// Those of one node. Nodes without a skin's `joints` share their meshes.
    pub fn parts(&self, index: Index<Mesh>, joints: Option<&[Mat4]>, built: &mut Built) -> Result<Vec<Part>> {
        self.spend(self.get(index)?.primitives.len() as u64, BYTES_OF_PART)?;
        if let (Some(parts), None) = (built.meshes.get(&index.value()), joints) {
            return Ok(parts.clone());
        }
        let mut parts = Vec::new();
        for (number, primitive) in self.get(index)?.primitives.iter().enumerate() {
            let geometry =
                self.geometry(primitive, joints).with_context(|| format!("primitive {number} of mesh {index}"))?;
            if !geometry.indices.is_empty() {
                let material = self.material(primitive.material, built)?;
                parts.push(Part { material, mesh: built.model.meshes.len() });
                built.model.meshes.push(geometry);
            }
        }
        if joints.is_none() {
            built.meshes.insert(index.value(), parts.clone());
        }
        Ok(parts)
    }

    fn geometry(&self, primitive: &Primitive, joints: Option<&[Mat4]>) -> Result<Geometry> {
        if primitive.targets.is_some() {
            self.lack("morph targets");
        }
        let mode = known(primitive.mode, "mode")?;
        if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
            self.lack("points and lines");
            return Ok(Geometry::default());
        }
        let mut vertices = self.vertices(primitive)?;
        joints.map_or(Ok(()), |joints| self.bend(primitive, joints, &mut vertices))?;
        let count = vertices.len() as u32;
        let order = primitive.indices.map_or_else(|| Ok((0..count).collect()), |indices| self.integers(indices))?;
        if let Some(index) = order.iter().find(|&&index| index >= count) {
            bail!("it has {count} vertices, and the index {index}");
        }
        self.spend(order.len() as u64, if mode == Mode::Triangles { 0 } else { 12 })?;
        let threes = order.windows(3);
        let indices = match mode {
            Mode::TriangleStrip => {
                threes.enumerate().flat_map(|(at, it)| [it[0], it[1 + at % 2], it[2 - at % 2]]).collect()
            }
            Mode::TriangleFan => threes.flat_map(|it| [it[1], it[2], order[0]]).collect(),
            _ => order[..order.len() / 3 * 3].to_vec(),
        };
        Ok(Geometry { vertices, indices })
    }

    fn vertices(&self, primitive: &Primitive) -> Result<Vec<Vertex>> {
        let attribute = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
        let Some(positions) = attribute(Semantic::Positions) else { return Ok(Vec::new()) };
        self.spend(self.get(positions)?.count.0, size_of::<Vertex>() as u64)
            .with_context(|| format!("accessor {positions}"))?;
        let mut vertices: Vec<_> = self.vectors(positions, &[3])?.iter().map(|at| Vertex::at(at.truncate())).collect();

        let mut fill = |semantic, lengths: &[usize], store: fn(&mut Vertex, Vec4)| {
            let Some(index) = attribute(semantic) else { return Ok(()) };
            let (values, count) = (self.vectors(index, lengths)?, vertices.len());
            ensure!(values.len() == count, "accessor {index} has {} elements, for {count} vertices", values.len());
            vertices.iter_mut().zip(values).for_each(|(vertex, value)| store(vertex, value));
            Ok(())
        };
        fill(Semantic::Normals, &[3], |vertex, normal| vertex.normal = normal.truncate().into())?;
        fill(Semantic::Tangents, &[4], |vertex, tangent| vertex.tangent = tangent.into())?;
        fill(Semantic::TexCoords(0), &[2], |vertex, uv| [vertex.uvs[0], vertex.uvs[1]] = [uv.x, uv.y])?;
        fill(Semantic::TexCoords(1), &[2], |vertex, uv| [vertex.uvs[2], vertex.uvs[3]] = [uv.x, uv.y])?;
        fill(Semantic::Colors(0), &[3, 4], |vertex, color| vertex.color = color.into())?;
        Ok(vertices)
    }
}
