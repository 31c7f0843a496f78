//! What can be told about an expression's type.

use syn::{AngleBracketedGenericArguments, Expr, ExprMethodCall, ExprPath, GenericArgument, Lit, Stmt, UnOp};

use super::{Operation, bare, names, operation};
use crate::ir::Ty;
use crate::lower::Lowerer;
use crate::syntax::{MacroArgs, is_discrete_name};

impl Lowerer {
    pub(in crate::lower) fn infer(&self, expr: &Expr) -> Ty {
        let boxed = |expr: &Expr| Box::new(self.infer(expr));
        match bare(expr) {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Float(_) => Ty::Real,
                Lit::Int(number) if number.suffix().starts_with('f') => Ty::Real,
                Lit::Int(_) | Lit::Bool(_) | Lit::Char(_) | Lit::Byte(_) => Ty::Discrete,
                _ => Ty::Inert,
            },
            Expr::Path(path) => self.variable(expr).map_or_else(|| self.constant_type(path), |var| var.ty()),
            Expr::Field(field) => self.infer(&field.base).field(&field.member),
            Expr::Index(index) => self.infer(&index.expr).indexed(&self.infer_index(&index.index)),
            Expr::Reference(reference) => self.infer(&reference.expr).reference(reference.mutability.is_some()),
            Expr::Unary(unary) => match (unary.op, self.infer(&unary.expr)) {
                (UnOp::Deref(_), pointer) => pointer.target(),
                (_, operand) => operand.arithmetic(&operand),
            },
            Expr::Binary(binary) => match operation(&binary.op) {
                Operation::Arithmetic(_) => self.infer(&binary.left).arithmetic(&self.infer(&binary.right)),
                Operation::Comparison | Operation::Lazy => Ty::Discrete,
                Operation::Update(_) => Ty::Tuple(Vec::new()),
            },
            Expr::Cast(cast) => self.ty_of(&cast.ty),
            Expr::Tuple(tuple) => Ty::Tuple(tuple.elems.iter().map(|part| self.infer(part)).collect()),
            Expr::Array(array) => Ty::Array(Box::new(self.common_type(array.elems.iter()))),
            Expr::Repeat(repeat) => Ty::Array(boxed(&repeat.expr)),
            Expr::Range(range)
                if self.common_type(range.start.iter().chain(&range.end).map(|end| &**end)) == Ty::Discrete =>
            {
                Ty::Inert
            }
            Expr::Closure(_) => Ty::Closure,
            Expr::Block(block) if block.label.is_none() => self.tail_type(&block.block),
            Expr::If(branch) => match &branch.else_branch {
                Some((_, otherwise)) => self.tail_type(&branch.then_branch).join(&self.infer(otherwise)),
                None => Ty::Tuple(Vec::new()),
            },
            Expr::Match(selection) => self.common_type(selection.arms.iter().map(|arm| &*arm.body)),
            Expr::Macro(invocation) => {
                match (&*names::last(&invocation.mac.path), invocation.mac.parse_body::<MacroArgs>()) {
                    ("vec", Ok(body)) => Ty::Vec(Box::new(self.common_type(body.args.iter().take(if body.repeats {
                        1
                    } else {
                        usize::MAX
                    })))),
                    ("format", _) => Ty::Inert,
                    _ => Ty::Unknown,
                }
            }
            Expr::Call(call) => match bare(&call.func) {
                Expr::Path(callee) => match self.infer(&call.func) {
                    Ty::Callable(result) => *result,
                    _ => self.function_type(callee, call.args.first().map(|arg| self.infer(arg))),
                },
                _ => Ty::Unknown,
            },
            Expr::MethodCall(call) => self.method_call_type(call),
            Expr::Try(attempt) => self.infer(&attempt.expr).payload(),
            _ => Ty::Unknown,
        }
    }

    /// `Discrete` for a position and `Inert` for a range. Only a call or a variable can hide a range.
    pub(in crate::lower) fn infer_index(&self, index: &Expr) -> Ty {
        match (bare(index), self.infer(index)) {
            (Expr::Range(_), _) | (_, Ty::Inert) => Ty::Inert,
            (Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_), Ty::Unknown) => Ty::Unknown,
            _ => Ty::Discrete,
        }
    }

    fn common_type<'e>(&self, exprs: impl Iterator<Item = &'e Expr>) -> Ty {
        exprs.map(|expr| self.infer(expr)).reduce(|a, b| a.join(&b)).unwrap_or_default()
    }

    fn tail_type(&self, block: &syn::Block) -> Ty {
        match block.stmts.last() {
            Some(Stmt::Expr(tail, None)) => self.infer(tail),
            _ => Ty::Unknown,
        }
    }

    /// The type that `path` names an item of.
    pub(in crate::lower) fn owner_type(&self, path: &ExprPath) -> Ty {
        if let Some(owner) = &path.qself {
            return self.ty_of(&owner.ty);
        }
        let Some(owner) = path.path.segments.iter().rev().nth(1) else { return Ty::Unknown };
        match &*owner.ident.to_string() {
            name if name == "Float" || crate::syntax::is_real_name(name) => Ty::Real,
            "Vec" => self.ty_of(&syn::parse_quote!(#owner)).refined(&Ty::Vec(Box::default())),
            name if is_discrete_name(name) => Ty::Discrete,
            _ if path.path.segments.len() == 2 && self.surroundings.scalars.contains(&owner.ident) => Ty::Real,
            _ => Ty::Unknown,
        }
    }

    fn constant_type(&self, path: &ExprPath) -> Ty {
        let mut segments = path.path.segments.iter().rev().map(|segment| segment.ident.to_string());
        let (name, owner, outer) = (segments.next().unwrap_or_default(), segments.next(), segments.next());
        match &*name {
            "None" => Ty::Fallible(Box::default()),
            "MIN" | "MAX" | "EPSILON" | "MIN_POSITIVE" | "INFINITY" | "NEG_INFINITY" | "NAN" => self.owner_type(path),
            _ if owner.as_deref() == Some("consts") && matches!(outer.as_deref(), Some("f32" | "f64")) => Ty::Real,
            _ => Ty::Unknown,
        }
    }

    /// The result of a call of `callee`, given the type of its first argument.
    pub(in crate::lower) fn function_type(&self, callee: &ExprPath, first: Option<Ty>) -> Ty {
        let constants = "zero one epsilon infinity neg_infinity nan max_value min_value min_positive_value PI TAU E";
        match (self.owner_type(callee), &*names::last(&callee.path)) {
            _ if self.surroundings.is_own_name(&callee.path) => Ty::Real,
            (Ty::Real, name) if names::real_operands(name).is_some() || constants.split(' ').any(|it| it == name) => {
                Ty::Real
            }
            (Ty::Real, "from") if callee.path.segments.iter().any(|it| it.ident == "f32" || it.ident == "f64") => {
                Ty::Real
            }
            (vector @ Ty::Vec(_), "new" | "with_capacity") => vector,
            (_, name @ ("Some" | "Ok")) if names::is_prelude_variant(&callee.path, name) => {
                let payload = first.unwrap_or_default();
                if name == "Ok" { payload.result() } else { Ty::Fallible(Box::new(payload)) }
            }
            _ if names::is_constant_marker(&callee.path) && callee.path.get_ident().is_none() => {
                first.unwrap_or_default()
            }
            _ => Ty::Unknown,
        }
    }

    fn method_call_type(&self, call: &ExprMethodCall) -> Ty {
        let (receiver, name) = (self.infer(&call.receiver), call.method.to_string());
        let iterates = receiver == Ty::Iterator || matches!(bare(&call.receiver), Expr::Range(_));
        match &*name {
            "sum" | "product" | "collect" if iterates => self.given_type(&call.turbofish),
            "count" | "any" | "all" if iterates => Ty::Discrete,
            "position" if iterates => Ty::Fallible(Box::new(Ty::Discrete)),
            _ if iterates && names::is_adaptor(&name) => Ty::Iterator,
            "partition_point" | "binary_search_by"
                if receiver.element().is_none() && !matches!(call.args.first(), Some(Expr::Closure(_))) =>
            {
                Ty::Unknown
            }
            _ => method_type(&receiver, &name, call.args.first().map(|arg| self.infer_index(arg))),
        }
    }

    /// The first type in a turbofish.
    pub(in crate::lower) fn given_type(&self, turbofish: &Option<AngleBracketedGenericArguments>) -> Ty {
        match turbofish.as_ref().and_then(|given| given.args.first()) {
            Some(GenericArgument::Type(ty)) => self.ty_of(ty),
            _ => Ty::Unknown,
        }
    }
}

/// The result of the method `name` of a type of std. `index` is its first argument, taken as an index.
pub(in crate::lower) fn method_type(receiver: &Ty, name: &str, index: Option<Ty>) -> Ty {
    let (owner, mutable) = (receiver.peeled(), name.contains("_mut"));
    let optional = |ty: Ty| Ty::Fallible(Box::new(ty));
    match (owner, name) {
        (Ty::Real, _) if names::real_operands(name).is_some() => Ty::Real,
        (Ty::Real, _) if names::is_real_query(name) => Ty::Discrete,
        (Ty::Real, "sin_cos") => Ty::Tuple(vec![Ty::Real, Ty::Real]),
        (Ty::Real, "total_cmp" | "partial_cmp") => Ty::Inert,
        (Ty::Real, "to_usize" | "to_isize" | "to_i32" | "to_i64" | "to_u32" | "to_u64") => optional(Ty::Discrete),
        (_, "partition_point") => Ty::Discrete,
        (_, "binary_search_by") => optional(Ty::Discrete),
        (Ty::Real | Ty::Discrete | Ty::Inert, "to_string") => Ty::Inert,
        (Ty::Discrete, _) if names::is_integer_method(name) => Ty::Discrete,
        (Ty::Real | Ty::Vec(_) | Ty::Array(_), "clone") if receiver == owner || receiver.target() == *owner => {
            owner.clone()
        }
        (Ty::Fallible(payload), "unwrap" | "expect" | "unwrap_or") => (**payload).clone(),
        (Ty::Fallible(payload), "copied" | "cloned") => optional(payload.target()),
        (Ty::Fallible(_), "is_some" | "is_none" | "is_ok" | "is_err") => Ty::Discrete,
        (Ty::Vec(element), "pop") => optional((**element).clone()),
        (Ty::Vec(element), "remove" | "swap_remove") => (**element).clone(),
        _ => {
            let Some(element) = owner.element() else { return Ty::Unknown };
            let (one, many) =
                (element.clone().reference(mutable), Ty::Slice(Box::new(element.clone())).reference(mutable));
            match name.strip_suffix("_mut").unwrap_or(name) {
                "len" | "is_empty" | "contains" => Ty::Discrete,
                "to_vec" => Ty::Vec(Box::new(element.clone())),
                "as_slice" | "as_mut_slice" => many,
                "first" | "last" => optional(one),
                "get" if index == Some(Ty::Discrete) => optional(one),
                "split_at" => Ty::Tuple(vec![many.clone(), many]),
                "split_first" | "split_last" => optional(Ty::Tuple(vec![one, many])),
                _ if names::is_source(name) || name == "into_iter" => Ty::Iterator,
                _ => Ty::Unknown,
            }
        }
    }
}
