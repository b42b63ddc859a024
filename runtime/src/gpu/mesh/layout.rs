//! Pairs a mesh's fields with the attributes that a program reads.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use super::MeshPart;
use crate::{
    backend::{ActiveAttribute, Backend, StreamLayout, VertexColumn, VertexLayout, VertexLayoutId},
    error::{Error, Result},
    gpu::{Buffer, Program, program::Primitive},
    resource::{BufferRecord, Topology},
    uniform::{Layout, Type, Vertex, VertexField, check_vertex::remedy, leaves, words_of},
};

/// One vertex buffer of a mesh.
#[derive(Clone)]
pub(super) struct Stream {
    buffer: Arc<BufferRecord>,
    per_instance: bool,
    fields: Arc<[PlacedField]>,
}

#[derive(Hash)]
struct PlacedField {
    field: &'static VertexField,
    /// It is `None` if the field is not stored as an attribute can read it.
    place: Option<Place>,
}

/// Where a field lies within an element, in bytes.
#[derive(Clone, Copy, Hash)]
struct Place {
    offset: usize,
    column_stride: usize,
}

impl Stream {
    pub fn of<V: Vertex>(buffer: &Buffer<V>, per_instance: bool) -> Self {
        let mut fields = Vec::new();
        let mut offset = 0;
        for field in V::FIELDS {
            let place = match buffer.storage_type() {
                Some(element) => place_in_storage(element, field),
                None => Some(Place { offset, column_stride: field.format.column_size() }),
            };
            fields.push(PlacedField { field, place });
            offset += field.format.size();
        }
        Self { buffer: buffer.record().clone(), per_instance, fields: fields.into() }
    }

    #[inline(always)]
    pub fn buffer(&self) -> &Arc<BufferRecord> {
        &self.buffer
    }

    #[inline(always)]
    pub fn is_per_instance(&self) -> bool {
        self.per_instance
    }
}

/// All that decides how a stream is read is hashed, and which buffer it is is not.
impl Hash for Stream {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.buffer.stride, self.per_instance, &self.fields).hash(state);
    }
}

/// Where std430 puts a field of the struct `element`, if it stores the same numbers there as the attribute has.
fn place_in_storage(element: Type, wanted: &VertexField) -> Option<Place> {
    let Type::Struct(schema) = element else { return None };
    let numeric = wanted.format.numeric();
    let mut cursor = 0;
    for field in leaves(schema.fields) {
        let bytes = Layout::Std430.place(&field, cursor);
        cursor = bytes.end;
        if field.ident == wanted.ident {
            let is_alike = wanted.format.component.bytes() == 4
                && words_of(&field.ty) == numeric.words()
                && matches!(field.ty.innermost(), Type::Numeric(stored) if stored.scalar() == numeric.scalar());
            return is_alike.then_some(Place { offset: bytes.start, column_stride: bytes.len() / numeric.columns() });
        }
    }
    None
}

impl MeshPart {
    /// How `program` reads this mesh. `shader` is the name of the shader's struct, for errors.
    pub fn layout_for(&self, backend: &mut dyn Backend, program: &mut Program, shader: &str) -> Result<VertexLayoutId> {
        if let Some(&(_, known)) = program.vertex_layouts.iter().find(|(key, _)| *key == self.layout_key()) {
            return Ok(known);
        }
        let buffers = &self.record.buffers;
        check_primitive(program, buffers.topology, shader)?;
        if !program.has_vertex_stage && !buffers.streams.is_empty() {
            return Err(Error::Usage(format!(
                "`{shader}` has no vertex stage to read the mesh's vertices; give it one"
            )));
        }
        let empty_layout = |stream: &Stream| StreamLayout {
            stride: stream.buffer.stride as u32,
            per_instance: stream.per_instance,
            columns: Vec::new(),
        };
        let mut streams: Vec<_> = buffers.streams.iter().map(empty_layout).collect();
        for attribute in &program.linked.attributes {
            let feeder = find_feeder(&buffers.streams, attribute);
            let Feeder { stream, field, place } =
                feeder.map_err(|fault| Error::Usage(format!("`{shader}` {fault}")))?;
            for column in 0..usize::from(field.format.columns) {
                streams[stream].columns.push(VertexColumn {
                    location: attribute.location + column as u32,
                    offset: (place.offset + column * place.column_stride) as u32,
                    component: field.format.component,
                    rows: field.format.rows,
                });
            }
        }
        let layout = backend.vertex_layout(&VertexLayout { topology: buffers.topology, streams })?;
        program.vertex_layouts.push((self.layout_key(), layout));
        Ok(layout)
    }
}

/// The field that feeds an attribute.
struct Feeder {
    stream: usize,
    field: &'static VertexField,
    place: Place,
}

/// The error is the end of a sentence that starts with the shader's name.
fn find_feeder(streams: &[Stream], attribute: &ActiveAttribute) -> Result<Feeder, String> {
    let name = &attribute.name;
    let all =
        || streams.iter().enumerate().flat_map(|(index, stream)| stream.fields.iter().map(move |field| (index, field)));
    let mut named = all().filter(|(_, placed)| placed.field.name == name);
    let Some((stream, &PlacedField { field, place })) = named.next() else {
        let known: Vec<_> = all().map(|(_, placed)| format!("`{}`", placed.field.name)).collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        return Err(format!("reads the vertex attribute `{name}`, which the mesh lacks; its attributes are {known}"));
    };
    let VertexField { ident, place: declared, .. } = field;
    if let Some((_, other)) = named.next() {
        let other = other.field.place;
        return Err(format!(
            "reads the vertex attribute `{name}`, which two fields feed ({declared} and {other}); rename one"
        ));
    }
    let Some(ty) = attribute.ty else {
        return Err(format!(
            "reads the vertex attribute `{name}`, whose type is not supported; use a number, a vector or a matrix"
        ));
    };
    let stored = field.format.numeric();
    if ty != stored {
        let [read, stored] = [ty.glsl(), stored.glsl()];
        let advice = remedy(field.format, read);
        return Err(format!(
            "reads the vertex attribute `{name}` as `{read}`, but `{ident}` ({declared}) is `{stored}`; {advice}"
        ));
    }
    let place = place.ok_or_else(|| {
        format!(
            "reads `{ident}` ({declared}) as a vertex attribute, but a storage buffer does not hold that field as one"
        )
    })?;
    Ok(Feeder { stream, field, place })
}

/// Refuses a topology that the program's stages cannot take. OpenGL would draw nothing, and Vulkan anything.
pub(crate) fn check_primitive(program: &Program, topology: Topology, shader: &str) -> Result<()> {
    let given = match topology {
        Topology::Points => Primitive::Points,
        Topology::Lines | Topology::LineStrip => Primitive::Lines,
        Topology::Triangles | Topology::TriangleStrip | Topology::TriangleFan => Primitive::Triangles,
        Topology::LinesAdjacency | Topology::LineStripAdjacency => Primitive::LinesAdjacency,
        Topology::TrianglesAdjacency | Topology::TriangleStripAdjacency => Primitive::TrianglesAdjacency,
        Topology::Patches(_) => Primitive::Patches,
    };
    let fault = match (program.primitive, given) {
        _ if topology == Topology::Patches(0) => "cannot draw patches of no vertices".into(),
        (Some(taken), _) if taken == given => return Ok(()),
        (Some(Primitive::Patches), _) => {
            format!("has tessellation stages, which take `Topology::Patches`, but is given {topology:?}")
        }
        (Some(taken), _) => format!("has a geometry stage that takes {taken:?}, but is given {topology:?}"),
        (None, Primitive::Patches) => "is given patches, but has no tessellation stages".into(),
        (None, _) => return Ok(()),
    };
    Err(Error::Usage(format!("`{shader}` {fault}")))
}
