//! Describes a function for kernels: its IR as text, and a copy of its body in which rustc resolves the IR's sites.
//!
//! Every annotated function is described, so nothing here may fail to compile. An error says what kernels lack, and is
//! shown only if a kernel reaches the function.

use syn::spanned::Spanned;
use syn::{Attribute, Block, Error, Item, Pat, Result, Stmt, Type};

use super::program;
use super::witnesses::{self, Sites};
use crate::ir::Ty;
use crate::lower::lower_kernel;
use crate::syntax::{Signature, assertions, checkpoints, resolve, sites, spell_out_consumers, ty_of};
use crate::walk::visit::Visit;

pub(super) struct Description {
    pub(super) text: String,
    pub(super) sites: Sites,
    /// The constants, imports and aliases of the body, which the sites need too.
    pub(super) items: Vec<Stmt>,
    /// The parameters and the body, with witnesses.
    pub(super) patterns: Vec<Pat>,
    pub(super) body: Block,
}

pub(super) fn describe(signature: &Signature, own_type: Option<&Type>, body: &Block) -> Result<Description> {
    let types = signature.params.iter().map(|param| &param.ty).chain([&signature.result]);
    if let Some(vector) = types.into_iter().find(|ty| matches!(ty_of(ty, &[]), Ty::Vec(_))) {
        return Err(Error::new(vector.span(), program::VECTOR));
    }
    refuse_conditional_code(body)?;
    let (mut signature, mut body) = (signature.clone(), body.clone());
    checkpoints::strip(&mut body);
    assertions::spell_out(&mut body)?;
    resolve(signature.params.iter_mut().map(|param| &mut param.pattern), &mut body).map_err(of_lowering)?;
    let is_shared = |stmt: &mut Stmt| matches!(stmt, Stmt::Item(Item::Const(_) | Item::Use(_) | Item::Type(_)));
    let items = body.stmts.extract_if(.., is_shared).collect();

    let mut marked = body.clone();
    spell_out_consumers(&mut marked, &signature.result);
    sites::mark(&mut marked);
    let function = lower_kernel(&signature, &marked).map_err(of_lowering)?;
    let is_mutator = signature.params.first().is_some_and(|first| first.name == "self" && first.is_mutable_reference());
    let (text, questions) = program::print(&function, is_mutator)?;
    let sites = witnesses::answer(&questions, own_type, &mut body)?;
    let patterns = signature.params.into_iter().map(|param| param.pattern).collect();
    Ok(Description { text, sites, items, patterns, body })
}

fn of_lowering(error: Error) -> Error {
    Error::new(error.span(), format!("code that no derivative could pass through: {error}"))
}

/// The IR and the copy would differ in code that `cfg` removes.
fn refuse_conditional_code(body: &Block) -> Result<()> {
    struct Finder<'a>(Option<&'a Attribute>);

    impl<'a> Visit<'a> for Finder<'a> {
        fn visit_attribute(&mut self, attribute: &'a Attribute) {
            let is_condition = attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr");
            self.0 = self.0.or(is_condition.then_some(attribute));
        }
    }

    let mut finder = Finder(None);
    finder.visit_block(body);
    finder.0.map_or(Ok(()), |attribute| Err(Error::new(attribute.span(), "`#[cfg]` inside a function")))
}
