//! Tests of the checker itself, on small samples.

use crate::checker::{import_violations, unsafe_violations};

#[track_caller]
fn assert_accepted(path: &str, text: &str) {
    assert_eq!(import_violations(path, text), [""; 0], "{text}");
}

/// Asserts that the sample has one violation, whose description holds `reason`.
#[track_caller]
fn assert_refused(path: &str, text: &str, reason: &str) {
    let violations = import_violations(path, text);
    assert!(matches!(&violations[..], [only] if only.contains(reason)), "{text}\n{violations:?}");
}

#[test]
fn a_file_may_use_its_own_folder_higher_rows_and_other_crates() {
    assert_accepted("gpu/target.rs", "use crate::{error::Result, gpu::Texture, resource::{self, Format as F}};");
    assert_accepted("gpu/target.rs", "use super::{Gpu, texture::*}; use super::super::backend::Backend;");
    assert_accepted("gpu/mod.rs", "use std::fs; use self::target::Target; pub use texture::Texture;");
    assert_accepted("error.rs", "use ::std::io; fn f(x: other::shader::Shader) { m!(other::chain::Chain); }");
    assert_accepted("lib.rs", "pub use crate::{chain::Chain, Preset};");
}

#[test]
fn a_lower_row_is_refused_however_it_is_named() {
    for text in [
        "use crate::shader::Shader;",
        "pub use crate::{error::Error, shader::{Shader as Renamed}};",
        "use super::super::shader::Shader;",
        "use uniformly::shader::Shader;",
        "#[cfg(feature = \"gl\")] fn f() { use crate::shader::Shader; }",
        "struct S(Vec<crate::shader::Shader<()>>);",
        "impl crate::shader::Shader for S {}",
        "fn f() { assert!(g(crate::shader::Shader)); }",
        "macro_rules! m { () => { $crate::shader::Shader }; }",
        "m! { use crate::{error::Error, shader::Shader}; }",
        "#[uniform(check = crate::shader::Shader)] struct S;",
    ] {
        assert_refused("gpu/target.rs", text, "`crate::shader::Shader` is in a lower row than gpu");
    }
    for text in ["use crate::shader;", "use crate::shader::{self};", "use crate::shader::*;"] {
        assert_refused("gpu/target.rs", text, "`crate::shader` is in a lower row than gpu");
    }
}

#[test]
fn a_neighbour_in_the_same_row_is_refused() {
    assert_refused("history/mod.rs", "use crate::transform::Transform;", "the same row as history");
    assert_refused("sync.rs", "use super::error::Error;", "the same row as sync");
}

#[test]
fn the_crate_root_is_refused_even_for_a_name_from_a_higher_row() {
    for text in ["use crate::Error;", "use crate::*;", "use super::Error;", "type T = crate::prelude::Uniforms;"] {
        assert_refused("gpu/mod.rs", text, "goes through the crate root");
    }
}

#[test]
fn super_starts_from_the_module_that_it_is_written_in() {
    assert_accepted("gpu/mod.rs", "mod tests { use super::*; }");
    assert_refused("gpu/mod.rs", "mod tests {} use super::*;", "`crate` goes through the crate root");
    assert_refused("gpu/mod.rs", "mod tests { use super::super::chain::Chain; }", "a lower row");
}

#[test]
fn the_longest_entry_decides_the_row() {
    assert_accepted("backend/gl/interop.rs", "use crate::gpu::Gpu; use super::device::Device;");
    assert_accepted("backend/vulkan/interop/frames.rs", "use crate::gpu::Gpu;");
    assert_refused("backend/gl/interoperable.rs", "use crate::gpu::Gpu;", "a lower row than backend");
    assert_refused("backend/gl/device.rs", "use super::interop::Gl;", "a lower row than backend");
    assert_refused("backend/gl/mod.rs", "pub use interop::Gl;", "a lower row than backend");
    assert_refused("gpu/mod.rs", "use crate::backend::gl::interop::Gl;", "a lower row than gpu");
    assert_refused("backend/gl/interop.rs", "use crate::backend::vulkan::interop::Vulkan;", "the same row");
}

#[test]
fn doc_links_comments_strings_and_visibilities_do_not_count() {
    let text = r#"
        //! See [`Shader`](crate::Shader).
        /// See [`crate::chain::Chain`].
        pub(crate) const A: &str = "crate::chain::Chain"; // crate::chain::Chain
        pub(in super::super) struct B;
        m! { pub(crate) fn f(&self) {} }
    "#;
    assert_accepted("gpu/target.rs", text);
}

#[test]
fn a_folder_in_no_row_is_refused() {
    assert_refused("helpers/mod.rs", "", "in no row");
    assert_refused("gpu_helpers.rs", "", "in no row");
}

#[test]
fn unsafe_code_may_be_allowed_under_the_backend_alone() {
    for text in [
        "#![allow(unsafe_code)]",
        "#[expect(dead_code, unsafe_code)] mod inner;",
        "impl S { #[cfg_attr(windows, warn(unsafe_code))] fn f() {} }",
    ] {
        assert_eq!(unsafe_violations("backend/gl/interop.rs", text), [""; 0]);
        assert_eq!(unsafe_violations("gpu/mod.rs", text), ["only backend/ may allow `unsafe_code`"]);
    }
    assert_eq!(unsafe_violations("gpu/mod.rs", "#![forbid(unsafe_code)]"), [""; 0]);
}

#[test]
fn the_crate_root_must_deny_unsafe_code() {
    assert_eq!(unsafe_violations("lib.rs", "#![deny(unsafe_code)] #[allow(unsafe_code)] mod backend;"), [""; 0]);
    assert_eq!(unsafe_violations("lib.rs", "#![deny(unsafe_code)] #[allow(unsafe_code)] mod gpu;").len(), 1);
    assert_eq!(
        unsafe_violations("lib.rs", "#[deny(unsafe_code)] mod gpu;"),
        ["the crate root must have `#![deny(unsafe_code)]`"]
    );
}
