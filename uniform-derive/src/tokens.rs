//! Small tools for tokens and their spans.

use proc_macro2::{Span, TokenStream, TokenTree};

/// Points at the user's token, but as macro output, so that lints leave it alone.
pub fn at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// The tokens in order, without the brackets around them.
pub fn leaves(tokens: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) => leaves(group.stream()),
        leaf => vec![leaf],
    };
    tokens.into_iter().flat_map(open).collect()
}
