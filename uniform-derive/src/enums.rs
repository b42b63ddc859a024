//! Makes an enum without fields a uniform: an `int`, or a `uint` if it has `#[repr(u32)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{DataEnum, DeriveInput, Fields, Ident, ext::IdentExt};

use crate::tokens::private_module;
use crate::{Errors, attributes::doc};

pub fn expand(input: &DeriveInput, data: &DataEnum, errors: &mut Errors) -> TokenStream {
    let attributes = input.attrs.iter().chain(data.variants.iter().flat_map(|variant| &variant.attrs));
    for path in attributes.map(syn::Attribute::path).filter(|path| path.is_ident("shader") || path.is_ident("uniform"))
    {
        errors.at(path, "an enum is a single uniform, and takes no attributes");
    }
    let mut variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    if let Some(variant) = data.variants.iter().find(|variant| !matches!(variant.fields, Fields::Unit)) {
        errors.at(&variant.fields, "an enum is sent as an `int`, so its variants cannot have fields");
        variants.clear();
    }
    let reprs = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let unsigned = reprs.filter_map(|repr| repr.parse_args::<Ident>().ok()).any(|repr| repr == "u32");
    let int = if unsigned { quote!(::core::primitive::u32) } else { quote!(::core::primitive::i32) };

    let ident = &input.ident;
    let assertions = variants.iter().map(|variant| {
        // A discriminant fits in 32 bits if cutting it to those changes nothing.
        let fits =
            quote!(#ident::#variant as #int as ::core::primitive::i128 == #ident::#variant as ::core::primitive::i128);
        quote_spanned!(variant.span()=> __private::assert_discriminant(#fits);)
    });
    let described = variants.iter().zip(&data.variants).map(|(variant, syn::Variant { attrs, .. })| {
        let name = variant.unraw().to_string();
        let doc = doc(attrs);
        quote!(__private::Variant { name: __private::Cow::Borrowed(#name), doc: #doc, word: Self::#variant as ::core::primitive::u32 })
    });
    // An enum without variants has no first one, and so gets no `blank`.
    let first = variants.first().into_iter();
    let private = private_module();
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    quote! {
        const _: () = {
            use #private;
            #(#assertions)*

            #[automatically_derived]
            #[allow(unreachable_patterns, unreachable_code)]
            impl #impl_generics __private::Uniform for #ident #type_generics #where_clause {
                const TYPE: __private::Type = <#int as __private::Uniform>::TYPE;
                const FORM: __private::Form<'static> = __private::Form::Enum(&[#(#described),*]);

                #(fn blank() -> __private::Option<Self> { __private::Option::Some(Self::#first) })*

                #[inline]
                fn visit(&self, __visitor: &mut impl __private::Visitor) {
                    match self {
                        #(Self::#variants => __private::Uniform::visit(&(Self::#variants as #int), __visitor),)*
                        _ => {}
                    }
                }

                fn assign(&mut self, __words: &mut __private::Words<'_>) -> __private::Option<()> {
                    *self = match __words.next()? as #int {
                        #(__word if __word == Self::#variants as #int => Self::#variants,)*
                        _ => return __private::Option::None,
                    };
                    __private::Option::Some(())
                }
            }
        };
    }
}
