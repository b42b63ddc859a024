//! `#[derive(Uniforms)]` and `#[derive(Vertex)]`. Use them through the `uniformly` crate, which documents them.
//!
//! Each stage has its own file. `model` reads the item through `attributes`, `glsl` checks its names, and `expand`,
//! `assertions` and `setters` write the code. A stage that finds a mistake notes it and goes on, so the impls always
//! exist and one mistake is one message. `vertex` is the whole of the second derive.

#![forbid(unsafe_code)]

mod assertions;
mod attributes;
mod enums;
mod expand;
mod generics;
mod glsl;
mod model;
mod setters;
mod tokens;
mod vertex;

use syn::{Data, DeriveInput, parse_macro_input};

/// Makes a struct's fields shader uniforms, or an enum without fields an `int`.
#[proc_macro_derive(Uniforms, attributes(shader, uniform))]
pub fn derive_uniforms(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = Errors::default();
    let mut output = match &input.data {
        Data::Enum(data) => enums::expand(&input, data, &mut errors),
        _ => {
            let item = model::Struct::read(&input);
            let glsl = glsl::Glsl::check(&item, &mut errors);
            let mut output = expand::expand(&item, glsl.as_ref());
            output.extend(setters::expand(&item));
            output
        }
    };
    output.extend(errors.to_compile_errors());
    output.into()
}

/// Makes a struct's fields vertex attributes.
#[proc_macro_derive(Vertex, attributes(vertex))]
pub fn derive_vertex(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    vertex::expand(&parse_macro_input!(input as DeriveInput)).into()
}

/// The mistakes that have been found so far. Each becomes a `compile_error!`.
#[derive(Default)]
struct Errors(Vec<syn::Error>);

impl Errors {
    /// Adds an error that points at `tokens`.
    fn at(&mut self, tokens: impl quote::ToTokens, message: impl std::fmt::Display) {
        self.0.push(syn::Error::new_spanned(tokens, message));
    }

    fn add_if_failed(&mut self, result: syn::Result<()>) {
        self.0.extend(result.err());
    }

    fn to_compile_errors(&self) -> proc_macro2::TokenStream {
        self.0.iter().map(syn::Error::to_compile_error).collect()
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
