//! syn's visitors, with the hooks that this crate uses.
//!
//! Each implementation of syn's own traits compiles a copy of its whole walk, which users pay for in every clean build.
//! These share one copy, behind dynamic dispatch.

pub(crate) mod visit {
    macro_rules! hooks {
        ($($hook:ident: $node:ident,)*) => {
            /// Each hook goes on into its node by default.
            pub(crate) trait Visit<'ast>: Sized {
                $(fn $hook(&mut self, node: &'ast syn::$node) {
                    $hook(self, node);
                })*
            }

            $(pub(crate) fn $hook<'ast>(visitor: &mut dyn Hooks<'ast>, node: &'ast syn::$node) {
                syn::visit::$hook(&mut Walk(visitor), node);
            })*

            pub(crate) trait Hooks<'ast> {
                $(fn $hook(&mut self, node: &'ast syn::$node);)*
            }

            impl<'ast, V: Visit<'ast>> Hooks<'ast> for V {
                $(fn $hook(&mut self, node: &'ast syn::$node) {
                    Visit::$hook(self, node);
                })*
            }

            struct Walk<'a, 'ast>(&'a mut dyn Hooks<'ast>);

            impl<'ast> syn::visit::Visit<'ast> for Walk<'_, 'ast> {
                $(fn $hook(&mut self, node: &'ast syn::$node) {
                    self.0.$hook(node);
                })*
            }
        };
    }

    hooks! {
        visit_attribute: Attribute,
        visit_block: Block,
        visit_expr: Expr,
        visit_item: Item,
        visit_item_impl: ItemImpl,
        visit_local: Local,
        visit_macro: Macro,
        visit_pat: Pat,
        visit_pat_ident: PatIdent,
        visit_path: Path,
        visit_qself: QSelf,
        visit_signature: Signature,
        visit_stmt: Stmt,
        visit_stmt_macro: StmtMacro,
        visit_type: Type,
        visit_type_path: TypePath,
    }
}

pub(crate) mod visit_mut {
    macro_rules! hooks {
        ($($hook:ident: $node:ident,)*) => {
            /// Each hook goes on into its node by default.
            pub(crate) trait VisitMut: Sized {
                $(fn $hook(&mut self, node: &mut syn::$node) {
                    $hook(self, node);
                })*
            }

            $(pub(crate) fn $hook(visitor: &mut dyn Hooks, node: &mut syn::$node) {
                syn::visit_mut::$hook(&mut Walk(visitor), node);
            })*

            pub(crate) trait Hooks {
                $(fn $hook(&mut self, node: &mut syn::$node);)*
            }

            impl<V: VisitMut> Hooks for V {
                $(fn $hook(&mut self, node: &mut syn::$node) {
                    VisitMut::$hook(self, node);
                })*
            }

            struct Walk<'a>(&'a mut dyn Hooks);

            impl syn::visit_mut::VisitMut for Walk<'_> {
                $(fn $hook(&mut self, node: &mut syn::$node) {
                    self.0.$hook(node);
                })*
            }
        };
    }

    hooks! {
        visit_arm_mut: Arm,
        visit_block_mut: Block,
        visit_derive_input_mut: DeriveInput,
        visit_expr_mut: Expr,
        visit_expr_method_call_mut: ExprMethodCall,
        visit_expr_path_mut: ExprPath,
        visit_field_pat_mut: FieldPat,
        visit_field_value_mut: FieldValue,
        visit_impl_item_fn_mut: ImplItemFn,
        visit_item_mut: Item,
        visit_lifetime_mut: Lifetime,
        visit_local_mut: Local,
        visit_local_init_mut: LocalInit,
        visit_macro_mut: Macro,
        visit_parenthesized_generic_arguments_mut: ParenthesizedGenericArguments,
        visit_pat_mut: Pat,
        visit_pat_ident_mut: PatIdent,
        visit_pat_tuple_struct_mut: PatTupleStruct,
        visit_path_mut: Path,
        visit_stmt_mut: Stmt,
        visit_type_mut: Type,
        visit_type_fn_ptr_mut: TypeFnPtr,
        visit_type_path_mut: TypePath,
        visit_type_reference_mut: TypeReference,
    }
}
