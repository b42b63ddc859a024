use uniformly::{Block, Storage, Uniforms, glam::*};

#[derive(Uniforms)]
struct WrongMember {
    view: Mat3,
    zoom: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/camera.frag")]
struct WithWrongMember {
    camera: Block<WrongMember>,
}

#[derive(Uniforms)]
struct MissingMember {
    view: Mat4,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/camera.frag")]
struct WithMissingMember {
    camera: Block<MissingMember>,
}

#[derive(Uniforms)]
struct ExtraMember {
    view: Mat4,
    zoom: f32,
    #[uniform(optional)]
    aperture: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/camera.frag")]
struct WithExtraMember {
    camera: Block<ExtraMember>,
}

#[derive(Uniforms)]
struct WrongOrder {
    zoom: f32,
    view: Mat4,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/camera.frag")]
struct WithWrongOrder {
    camera: Block<WrongOrder>,
}

#[derive(Uniforms)]
struct Camera {
    view: Mat4,
    zoom: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/camera_shared.frag")]
struct WithoutStd140 {
    camera: Block<Camera>,
}

#[derive(Uniforms)]
#[shader(compute = "shaders/camera_storage_shared.comp")]
struct WithoutStd430 {
    camera: Storage<Camera>,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/camera_row_major.frag")]
struct RowMajor {
    camera: Block<Camera>,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/camera_offset.frag")]
struct ExplicitOffset {
    camera: Block<Camera>,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/camera.frag")]
struct StorageForBlock {
    camera: Storage<Camera>,
}

#[derive(Uniforms)]
#[shader(compute = "shaders/camera_storage.comp")]
struct BlockForStorage {
    camera: Block<Camera>,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/camera.frag")]
struct StructForBlock {
    camera: Camera,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/light.frag")]
struct BlockForStruct {
    light: Block<Camera>,
}

fn main() {}
