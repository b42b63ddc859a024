//! Small tools for tokens and their spans.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::LitStr;

/// A span that points at the user's token but counts as macro output, so that lints leave the code alone.
pub fn located_at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// Where `ident` is written, as `file:line`.
pub fn place_of(ident: &Ident) -> String {
    let span = ident.span().unwrap();
    format!("{}:{}", span.file(), span.line())
}

/// The token that a field's name in GLSL comes from, for an error to point at.
pub fn name_token(ident: &Ident, own_name: Option<&LitStr>) -> TokenStream {
    own_name.map_or_else(|| ident.to_token_stream(), ToTokens::to_token_stream)
}

/// The tokens in order, without the brackets around them.
pub fn flat_tokens(tokens: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) => flat_tokens(group.stream()),
        leaf => vec![leaf],
    };
    tokens.into_iter().flat_map(open).collect()
}

/// The path of `uniformly::__private`, under the name that the user's manifest gives the crate.
pub fn private_module() -> TokenStream {
    let name = match proc_macro_crate::crate_name("uniformly") {
        Ok(proc_macro_crate::FoundCrate::Name(name)) => name,
        // The crate knows itself by its own name, and a build without cargo has no manifest.
        _ => "uniformly".to_owned(),
    };
    let name = quote::format_ident!("{name}");
    quote::quote!(::#name::__private)
}
