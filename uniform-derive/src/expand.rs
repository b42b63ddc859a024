//! Writes a struct's schema and its visit: the impls of `Uniforms`, `DerivedStruct` and `Embeds`.
//!
//! The user's compiler checks every token of this for every struct. So whatever can be generic code is in the runtime's
//! `uniform/derived.rs`, which also gives the struct its `Uniform`.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Expr, ExprRange, Ident, Lit, RangeLimits, ext::IdentExt, spanned::Spanned};

use crate::{
    assertions,
    attributes::Treatment,
    generics::{concrete_type, with_uniform_bounds},
    glsl::Glsl,
    model::{Field, Struct},
    tokens::{flat_tokens, located_at, place_of, private_module},
};

pub fn expand(item: &Struct, glsl: Option<&Glsl>) -> TokenStream {
    let ident = &item.input.ident;
    let generics = with_uniform_bounds(item);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let header =
        |name| quote!(#[automatically_derived] impl #impl_generics #name for #ident #type_generics #where_clause);
    let [uniforms, derived, embeds] =
        [quote!(Uniforms), quote!(DerivedStruct), quote!(Embeds)].map(|name| header(quote!(__private::#name)));

    // A refused attribute may have meant `skip`, so after one nothing is asked of the fields' types.
    let fields = if item.errors.is_empty() { &item.fields[..] } else { &[] };
    let schema = schema(item);
    let visits = fields.iter().enumerate().map(|(index, field)| visit(index, field));
    let places = fields.iter().enumerate().map(
        |(index, Field { ident, ty, .. })| quote!(#index => <#ty as __private::FieldType>::place(&mut self.#ident),),
    );
    let blank = (item.errors.is_empty() && !item.skips_a_field()).then(|| {
        let idents = fields.iter().map(|field| field.ident);
        let types = fields.iter().map(|field| field.ty);
        let values: Vec<_> = (0..fields.len()).map(|index| format_ident!("__{index}")).collect();
        // One `match` on a tuple compiles much faster than a `?` for each field. The `true` keeps the tuple from being empty.
        quote! {
            #[inline]
            fn blank_fields() -> __private::Option<Self> {
                match (true, #(<#types as __private::FieldType>::blank()),*) {
                    (true, #(__private::Option::Some(#values)),*) => __private::Option::Some(Self { #(#idents: #values),* }),
                    _ => __private::Option::None,
                }
            }
        }
    });

    // `cargo check` evaluates free constants. A generic struct can have none, so its assertions wait in an associated one,
    // which a build evaluates once for each type that is visited.
    let mut free_assertions = None;
    let mut generic_assertions = None;
    let mut evaluate_type = None;
    if let Some(this) = concrete_type(item.input) {
        let assertions = assertions::expand(item, glsl, &quote!(__SCHEMA));
        free_assertions = (!assertions.is_empty()).then(|| {
            quote! {
                const __SCHEMA: &__private::Schema = <#this as __private::Uniforms>::SCHEMA;
                #(const _: () = #assertions;)*
            }
        });
    } else {
        let assertions = assertions::expand(item, glsl, &quote!(<Self as __private::Uniforms>::SCHEMA));
        generic_assertions = Some(quote!(const ASSERTIONS: () = { #(const { #assertions };)* };));
        evaluate_type = Some(quote!(let _ = <Self as __private::Uniform>::TYPE;));
    }
    let table = glsl
        .and_then(|glsl| glsl.table.as_ref())
        .map(|table| quote!(const __TABLE: &__private::Table<'static> = &#table;));
    let source = glsl
        .map(|Glsl { embedded, .. }| quote!(#embeds { const EMBEDDED: &'static __private::Embedded = &#embedded; }));

    let private = private_module();
    quote! {
        const _: () = {
            use #private;
            #uniforms {
                const SCHEMA: &'static __private::Schema = #schema;

                #[inline(always)]
                fn visit_fields(&self, __visitor: &mut impl __private::FieldVisitor) {
                    #evaluate_type
                    #(#visits)*
                }

                #[inline]
                fn field_mut(&mut self, __index: __private::Index) -> __private::Option<&mut dyn __private::Place> {
                    match __index { #(#places)* _ => __private::Option::None }
                }
            }
            #derived {
                #generic_assertions
                #blank
            }
            #source
            #table
            #free_assertions
        };
    }
}

/// The expression of the struct's `&Schema`. After a mistake in an attribute, it holds the errors instead.
fn schema(item: &Struct) -> TokenStream {
    if !item.errors.is_empty() {
        // The compiler silently skips each constant that reads a broken one, such as the assertions of an outer struct.
        let errors = item.errors.to_compile_errors();
        return quote!({ #errors });
    }
    let name = item.input.ident.unraw().to_string();
    let external = item.attributes.external.iter().map(Ident::to_string);
    let fields = item.fields.iter().map(describe);
    quote!(&__private::Schema { name: #name, fields: &[#(#fields),*], external: &[#(#external),*] })
}

/// The expression of a `Field`. What no attribute sets comes from the field's type.
fn describe(Field { ident, ty, name, doc, attributes, .. }: &Field) -> TokenStream {
    let place = place_of(ident);
    let ident = ident.unraw().to_string();
    let mut field = quote!(__private::describe::named(<#ty as __private::FieldType>::FIELD, #ident, #place));
    if *name != ident {
        field = quote!(__private::describe::renamed(#field, #name));
    }
    if !doc.is_empty() {
        field = quote!(__private::describe::doc(#field, #doc));
    }
    if let Some(range) = &attributes.range {
        let range = range_arguments(range);
        field = quote!(__private::describe::range(#field, #range));
    }
    let flags = [
        attributes.optional.as_ref().map(|_| quote!(optional)),
        attributes.flatten.as_ref().map(|_| quote!(flatten)),
        attributes.color.as_ref().map(|_| quote!(color)),
        attributes.wrap.as_ref().map(|_| quote!(wrap)),
        attributes.push.as_ref().map(|_| quote!(push)),
        attributes.check.as_ref().map(|_| quote!(checked)),
        attributes.treatment.as_ref().map(|_| quote!(treats_color)),
    ];
    for flag in flags.into_iter().flatten() {
        field = quote!(__private::describe::#flag(#field));
    }
    field
}

/// A range's start, its end, and whether it includes its end.
fn range_arguments(ExprRange { start, end, limits, .. }: &ExprRange) -> TokenStream {
    let inclusive = end.is_none() || matches!(limits, RangeLimits::Closed(_));
    let [start, end] = [(start, quote!(NEG_INFINITY)), (end, quote!(INFINITY))].map(|(bound, open)| match bound {
        Some(bound) => bound_as_f64(bound),
        None => quote!(::core::primitive::f64::#open),
    });
    quote!(#start, #end, #inclusive)
}

/// The expression of a range's bound as an `f64`.
fn bound_as_f64(bound: &Expr) -> TokenStream {
    let is_untyped = |token| match token {
        TokenTree::Literal(literal) => matches!(Lit::new(literal), Lit::Int(int) if int.suffix().is_empty()),
        other => matches!(other, TokenTree::Punct(_)),
    };
    let span = located_at(bound.span());
    // Left to itself, the compiler takes `4_000_000_000` or `1 << 31` for an `i32`.
    if flat_tokens(bound.to_token_stream()).into_iter().all(is_untyped) {
        quote_spanned!(span=> __private::whole(#bound))
    } else {
        quote_spanned!(span=> (#bound) as ::core::primitive::f64)
    }
}

/// The statements that show one field to a visitor, followed by its `check` and its treatment.
fn visit(index: usize, Field { ident, ty, attributes, .. }: &Field) -> TokenStream {
    let check = attributes.check.as_ref().map(|check| {
        let shown = check.to_token_stream().to_string().replace(' ', "");
        // The function is first assigned to a pointer of the right type. Otherwise the compiler would answer a wrong
        // signature with advice to edit a call that the user cannot see.
        let verdict = quote_spanned!(located_at(check.span())=> {
            let __check: __private::Check<'_, _, _> = #check;
            __private::Verdict::verdict(__check(__field), #shown)
        });
        quote!(let __field = &self.#ident; __visitor.check(#index, || #verdict);)
    });
    let treatment = attributes.treatment.as_ref().map(|Treatment { variant, meaning, .. }| {
        let variant = format_ident!("{variant}");
        quote!(__visitor.treatment(#index, || __private::Treatment::#variant(#meaning));)
    });
    let call = match attributes.range {
        Some(_) => quote!(visit_in_range(&self.#ident, #index, <Self as __private::Uniforms>::SCHEMA, __visitor)),
        None => quote!(visit(&self.#ident, #index, __visitor)),
    };
    quote!(<#ty as __private::FieldType>::#call; #check #treatment)
}
