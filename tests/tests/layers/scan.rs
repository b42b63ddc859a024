//! Finds the paths that one Rust file names, and the levels that it gives to the `unsafe_code` lint.

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};

/// What a file holds. Every path and module is relative to the crate root, with `/` between its names.
#[derive(Default)]
pub struct Findings {
    pub references: Vec<Reference>,
    pub unsafe_lints: Vec<UnsafeLint>,
}

/// An import, or a path that starts with `crate`, `super`, `self` or the crate's own name.
pub struct Reference {
    /// The module in which the path is written.
    pub module: String,
    pub target: String,
}

/// An attribute that names the `unsafe_code` lint.
pub struct UnsafeLint {
    /// The module that the attribute applies to, or lies in.
    pub module: String,
    /// Whether the attribute is a plain `deny` or `forbid`.
    pub denies: bool,
}

/// The module of the file at `path`, which is relative to `runtime/src`. The crate root is the empty string.
pub fn module_of(path: &str) -> &str {
    match path {
        "lib.rs" => "",
        _ => path.trim_end_matches("/mod.rs").trim_end_matches(".rs"),
    }
}

/// Scans the `text` of the file at `path`. Comments and strings are skipped, so doc links are not found.
pub fn scan(path: &str, text: &str) -> Findings {
    let file = syn::parse_file(text).unwrap_or_else(|error| panic!("{path}: {error}"));
    let module = module_of(path).split_terminator('/').map(String::from).collect();
    let mut scanner = Scanner { module, findings: Findings::default() };
    scanner.visit_file(&file);
    scanner.findings
}

/// The names that can start a path into this crate. lib.rs declares the last, for the derive's output.
const ANCHORS: [&str; 4] = ["crate", "super", "self", "uniformly"];

struct Scanner {
    /// The path of the module that is being visited.
    module: Vec<String>,
    findings: Findings,
}

impl Scanner {
    /// Records a path. One with no anchor counts as a child of the module, which is harmless if it is another crate.
    fn record(&mut self, names: &[String]) {
        let mut target = self.module.clone();
        for (index, name) in names.iter().enumerate() {
            match name.as_str() {
                "crate" | "uniformly" if index == 0 => target.clear(),
                "super" => target.truncate(target.len().saturating_sub(1)),
                "self" => {}
                _ => target.push(name.clone()),
            }
        }
        self.findings.references.push(Reference { module: self.module.join("/"), target: target.join("/") });
    }

    fn record_if_anchored(&mut self, names: &[String]) {
        if names.len() > 1 && ANCHORS.contains(&names[0].as_str()) {
            self.record(names);
        }
    }

    /// Records each leaf of a `use` tree that follows `prefix`.
    fn record_imports(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let followed_by = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.record_imports(&followed_by(&path.ident), &path.tree),
            syn::UseTree::Name(name) => self.record(&followed_by(&name.ident)),
            syn::UseTree::Rename(rename) => self.record(&followed_by(&rename.ident)),
            syn::UseTree::Glob(_) => self.record(prefix),
            syn::UseTree::Group(group) => {
                for tree in &group.items {
                    self.record_imports(prefix, tree);
                }
            }
        }
    }

    /// Records the paths among the tokens of a macro or an attribute, which syn leaves unparsed.
    ///
    /// `prefix` is what stands before the braces, if the tokens are the group of a `use` tree.
    fn record_in_tokens(&mut self, prefix: &[String], mut tokens: &[TokenTree]) {
        while let [first, rest @ ..] = tokens {
            tokens = rest;
            match first {
                TokenTree::Group(group) => self.visit_token_stream(&group.stream()),
                TokenTree::Ident(name) => {
                    let mut names = [prefix, &[name.to_string()]].concat();
                    while let Some([TokenTree::Ident(name), rest @ ..]) = after_separator(tokens) {
                        names.push(name.to_string());
                        tokens = rest;
                    }
                    if let Some([TokenTree::Group(group), rest @ ..]) = after_separator(tokens) {
                        self.record_in_tokens(&names, &Vec::from_iter(group.stream()));
                        tokens = rest;
                    } else {
                        self.record_if_anchored(&names);
                    }
                }
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
    }
}

/// The tokens that follow a leading `::`.
fn after_separator(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [TokenTree::Punct(a), TokenTree::Punct(b), rest @ ..] if a.as_char() == ':' && b.as_char() == ':' => Some(rest),
        _ => None,
    }
}

fn names_the_unsafe_lint(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => name == "unsafe_code",
        TokenTree::Group(group) => names_the_unsafe_lint(group.stream()),
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}

impl Visit<'_> for Scanner {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.module.push(item.ident.to_string());
        visit::visit_item_mod(self, item);
        self.module.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.record_imports(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        self.record_if_anchored(&names);
        visit::visit_path(self, path);
    }

    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        self.record_in_tokens(&[], &Vec::from_iter(tokens.clone()));
    }

    /// Skips the path in `pub(in crate::backend)`, which uses nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        if names_the_unsafe_lint(list.tokens.clone()) {
            let denies = list.path.is_ident("deny") || list.path.is_ident("forbid");
            self.findings.unsafe_lints.push(UnsafeLint { module: self.module.join("/"), denies });
        }
        visit::visit_meta_list(self, list);
    }
}
