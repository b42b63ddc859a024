//! Writes a struct's description, its visit, and the constants that check what tokens cannot show.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{ExprRange, Generics, Ident, RangeLimits, ext::IdentExt, parse_quote, spanned::Spanned};

use crate::{
    glsl::Glsl,
    model::{Field, Struct},
};

pub fn expand(item: &Struct, glsl: Option<&Glsl>) -> TokenStream {
    let ident = &item.input.ident;
    let generics = bounded_generics(item);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let header =
        |name| quote!(#[automatically_derived] impl #impl_generics #name for #ident #type_generics #where_clause);
    let [uniforms, uniform, has_source] =
        [quote!(Uniforms), quote!(Uniform), quote!(HasSource)].map(|name| header(quote!(__private::#name)));

    let fields: Vec<_> = item.fields.iter().filter(|field| field.understood).collect();
    let name = ident.unraw().to_string();
    let external = item.attributes.external.iter().map(Ident::to_string);
    let descriptions = fields.iter().map(|field| describe(field));
    let visits = fields.iter().enumerate().map(|(index, field)| visit(index, field));
    let assignments = fields
        .iter()
        .map(|Field { ident, ty, .. }| quote!(<#ty as __private::Uniform>::assign(&mut self.#ident, __words)));

    // A free constant is evaluated by `cargo check`. A generic struct has none, and is checked where it is used.
    let is_generic = !generics.params.is_empty();
    let checks = checks(&fields, item, glsl, if is_generic { quote!(Self) } else { quote!(#ident) });
    let (free_checks, generic_checks) = match is_generic {
        true => (quote!(), quote!(#(const { #checks };)*)),
        false => (quote!(#(const _: () = #checks;)*), quote!()),
    };
    let table = glsl
        .and_then(|glsl| glsl.table.as_ref())
        .map(|table| quote!(#[allow(dead_code)] const __TABLE: &__private::Table<'static> = &#table;));
    let source = glsl.map(
        |Glsl { embedded, .. }| quote!(#has_source { const EMBEDDED: &'static __private::Embedded = &#embedded; }),
    );

    quote! {
        const _: () = {
            use ::uniformly::__private;
            #uniforms {
                const SCHEMA: &'static __private::Schema =
                    &__private::Schema { name: #name, fields: &[#(#descriptions),*], external: &[#(#external),*] };

                #[inline(always)]
                fn visit_fields(&self, __visitor: &mut impl __private::FieldVisitor) {
                    #generic_checks
                    #(#visits)*
                }
            }
            #uniform {
                const TYPE: __private::Type = __private::Type::Struct(<Self as __private::Uniforms>::SCHEMA);

                #[inline]
                fn visit(&self, __visitor: &mut impl __private::Visitor) {
                    __visitor.structure(self);
                }

                fn assign(&mut self, __words: &mut __private::Words<'_>) -> __private::Option<()> {
                    __private::all(&[#(#assignments),*])
                }
            }
            #source
            #table
            #free_checks
        };
    }
}

/// The struct's generics, with each field whose type depends on a type parameter required to be a uniform.
fn bounded_generics(item: &Struct) -> Generics {
    fn mentions(tokens: TokenStream, generics: &Generics) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(ident) => generics.type_params().any(|parameter| parameter.ident == ident),
            TokenTree::Group(group) => mentions(group.stream(), generics),
            _ => false,
        })
    }
    let mut generics = item.input.generics.clone();
    for Field { ty, .. } in
        item.fields.iter().filter(|field| mentions(field.ty.to_token_stream(), &item.input.generics))
    {
        generics.make_where_clause().predicates.push(parse_quote!(#ty: __private::Uniform));
    }
    generics
}

fn describe(Field { ident, ty, name, attributes, .. }: &Field) -> TokenStream {
    let span = ident.span().unwrap();
    let (ident, place) = (ident.unraw().to_string(), format!("{}:{}", span.file(), span.line()));
    let plain = quote!(__private::Field::new(#ident, #name, #place, <#ty as __private::Uniform>::TYPE));
    let settings: TokenStream = [
        attributes.optional.as_ref().map(|_| quote!(optional: true,)),
        attributes.flatten.as_ref().map(|_| quote!(flatten: true,)),
        attributes.color.as_ref().map(|_| quote!(color: true,)),
        attributes.check.as_ref().map(|_| quote!(checked: true,)),
        attributes.range.as_ref().map(range),
    ]
    .into_iter()
    .flatten()
    .collect();
    if settings.is_empty() { plain } else { quote!(__private::Field { #settings ..#plain }) }
}

fn range(ExprRange { start, end, limits, .. }: &ExprRange) -> TokenStream {
    let inclusive = end.is_none() || matches!(limits, RangeLimits::Closed(_));
    let [start, end] = [(start, quote!(NEG_INFINITY)), (end, quote!(INFINITY))].map(|(bound, open)| match bound {
        Some(bound) => quote_spanned!(at(bound.span())=> (#bound) as ::core::primitive::f64),
        None => quote!(::core::primitive::f64::#open),
    });
    quote!(range: __private::Option::Some(__private::Range { start: #start, end: #end, inclusive: #inclusive }),)
}

fn visit(index: usize, Field { ident, ty, attributes, .. }: &Field) -> TokenStream {
    let check = attributes.check.as_ref().map(|check| {
        let shown = check.to_token_stream().to_string().replace(' ', "");
        let verdict = quote_spanned!(at(check.span())=> __private::Verdict::verdict(#check(&self.#ident), #shown));
        quote!(__visitor.check(#index, || #verdict);)
    });
    quote!(<#ty as __private::Uniform>::visit_as_field(&self.#ident, #index, __visitor); #check)
}

/// Constant expressions that fail at the token at fault.
fn checks(fields: &[&Field], item: &Struct, glsl: Option<&Glsl>, this: TokenStream) -> Vec<TokenStream> {
    let schema = quote!(<#this as __private::Uniforms>::SCHEMA);
    let mut checks = Vec::new();
    for (index, Field { ident, attributes, .. }) in fields.iter().enumerate() {
        let field = quote!(&#schema.fields[#index]);
        let typed_attribute = (attributes.range.as_ref().map(Spanned::span)).or(attributes
            .color
            .as_ref()
            .or(attributes.flatten.as_ref())
            .map(Spanned::span));
        let suits = typed_attribute.map(|span| quote_spanned!(span=> __private::assert_attributes(#field);));
        let declared = glsl.filter(|glsl| glsl.unchecked[index]);
        let declared = declared.map(|_| quote_spanned!(ident.span()=> __private::assert_declared(#field, __TABLE);));
        if suits.is_some() || declared.is_some() {
            checks.push(quote!({ #suits #declared }));
        }
    }
    if glsl.is_some_and(|glsl| glsl.coverage_unchecked) {
        let span = item.attributes.stages.last().map_or(Span::call_site(), |(_, path)| path.span());
        checks.push(quote_spanned!(span=> __private::assert_fed(#schema.fields, #schema.external, __TABLE)));
    }
    checks
}

/// Points at the user's token, but as macro output, so that lints leave it alone.
fn at(span: Span) -> Span {
    Span::call_site().located_at(span)
}
