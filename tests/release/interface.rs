//! Every public path of release 0.1.0, with its signature, fields or variants.
//!
//! The compiler is the test: this stops building if a program written against the release would.
//! Nothing here may be changed to make it build again.

#![allow(clippy::type_complexity, reason = "the signatures are spelled out on purpose")]

/// A struct has these fields of these types and, without `..`, no others.
macro_rules! fields {
    ($name:ident { $($field:ident: $kind:ty),* } $($more:tt)?) => {
        const _: fn($name) = |$name { $($field,)* $($more)? }| {
            $(let _: $kind = $field;)*
        };
    };
}

/// An enum has these variants and no others.
macro_rules! variants {
    ($name:ty: $($variant:pat),*) => {
        const _: fn($name) = |value| match value {
            $($variant)|* => {}
        };
    };
}

/// A non-exhaustive enum has at least these variants.
macro_rules! open_variants {
    ($name:ty: $($variant:pat),*) => {
        const _: fn($name) -> bool = |value| matches!(value, $($variant)|*);
    };
}

mod anndata;
mod evaluation;
mod inspection;
mod simulation;
mod workflows;
