//! The matrices that take linear RGB of other primaries to that of sRGB.

use glam::{DMat3, DVec3, Mat3, Vec2, vec2};
use moxcms::{ColorProfile, Matrix3d, Xyz};

/// The CIE xy chromaticities of a colour space's three primaries and of its white.
#[derive(Clone, Copy)]
pub struct Primaries {
    pub red: Vec2,
    pub green: Vec2,
    pub blue: Vec2,
    pub white: Vec2,
}

impl Primaries {
    pub const SRGB: Self =
        Self { red: vec2(0.64, 0.33), green: vec2(0.3, 0.6), blue: vec2(0.15, 0.06), white: vec2(0.3127, 0.329) };
    pub const ADOBE_RGB: Self = Self { green: vec2(0.21, 0.71), ..Self::SRGB };

    /// The matrix to sRGB's primaries. White stays white, by Bradford's adaptation.
    pub fn matrix_to_srgb(self) -> Mat3 {
        let own_to_xyz = self.matrix_to_xyz();
        let srgb_to_xyz = Self::SRGB.matrix_to_xyz();
        // An EXR gives these primaries when its channels are XYZ itself, which has no white to adapt.
        let is_xyz = self.red == Vec2::X && self.green == Vec2::Y;
        let adaptation = if is_xyz {
            DMat3::IDENTITY
        } else {
            to_glam(moxcms::adaption_matrix_d(white_of(own_to_xyz), white_of(srgb_to_xyz)))
        };
        (srgb_to_xyz.inverse() * adaptation * own_to_xyz).as_mat3()
    }

    fn matrix_to_xyz(self) -> DMat3 {
        let with_z = |xy: Vec2| xy.extend(1.0 - xy.x - xy.y).as_dvec3();
        let white = with_z(self.white);
        scale_to_white(DMat3::from_cols(with_z(self.red), with_z(self.green), with_z(self.blue)), white / white.y)
    }
}

/// The matrix from an ICC profile's primaries to those of sRGB.
pub fn profile_matrix_to_srgb(profile: &ColorProfile) -> Mat3 {
    let matrix = to_glam(profile.transform_matrix(&ColorProfile::new_srgb()));
    // Profiles round their primaries and their white in several ways, which must not tint a grey.
    scale_to_white(matrix, DVec3::ONE).as_mat3()
}

/// Whether the matrix differs from the identity by no more than the rounding in a file explains.
pub fn is_nearly_identity(matrix: Mat3) -> bool {
    matrix.abs_diff_eq(Mat3::IDENTITY, 0.003)
}

/// Scales the columns so that (1, 1, 1) becomes `white`.
fn scale_to_white(matrix: DMat3, white: DVec3) -> DMat3 {
    matrix * DMat3::from_diagonal(matrix.inverse() * white)
}

fn white_of(rgb_to_xyz: DMat3) -> Xyz {
    let white = (rgb_to_xyz * DVec3::ONE).as_vec3();
    Xyz::new(white.x, white.y, white.z)
}

fn to_glam(rows: Matrix3d) -> DMat3 {
    DMat3::from_cols_array_2d(&rows.v).transpose()
}
