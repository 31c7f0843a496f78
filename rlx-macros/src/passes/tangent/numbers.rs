//! The real numbers that the reverse sweep computes with: slopes, and the values that slopes are made from.
//!
//! Everything here is optional. The storage pass keeps what the reverse sweep needs, and drops the rest.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::Tangent;
use crate::ir::{Condition, Define, Linear, Op, Operand, Place, Replay, Rule, Stability, Step, Target, Ty, Var};
use crate::passes::adjoint::scaling::is_factored;

/// Rules that cost about as much to evaluate as to save and load.
const CHEAP: [&str; 6] = ["add", "sub", "neg", "mul", "abs", "identity"];

/// Rules whose slopes are that cheap, and do not need the result.
const CHEAP_SLOPES: [&str; 7] = ["abs", "mul_add", "to_degrees", "to_radians", "midpoint", "fract", "clamp"];

impl Tangent<'_> {
    /// Defines the number of a real value, or the address of a stable reference, that has just been defined by `op`.
    pub(super) fn describe(&mut self, var: &Var, op: Option<&Op>) {
        if var.mutable.get() || var.inline.is_some() {
            return;
        }
        match var.ty() {
            Ty::Real => {
                let replay = match op {
                    Some(Op::Constant { pure: true }) => {
                        Some(recomputed(quote!(__rt::number(__tape, #var, __rt::zero()))))
                    }
                    Some(Op::Read(place)) => self.reread(var, place),
                    _ => None,
                };
                self.define_number(var, replay);
            }
            Ty::Ref { mutable: false, to } if var.stability.get() != Stability::Never && holds_only_reals(&to) => {
                let replay = match op {
                    Some(Op::Borrow(place)) => self.address(place),
                    Some(Op::Read(place)) if place.steps.is_empty() => {
                        self.addresses.get(&place.root.id).map(|it| quote!(#it))
                    }
                    _ => None,
                };
                // An annotation may have turned an array into a slice.
                let replay = replay.filter(|_| var.annotation.borrow().is_none());
                let replay = replay.map(|code| Replay { code, needs: Stability::Always, is_address: true });
                let code = if matches!(*to, Ty::Vec(_)) { quote!(&&#var[..]) } else { quote!(&#var) };
                let address = self.optional("at", var, quote!(__rt::Addressable::address(#code)), replay);
                self.addresses.insert(var.id, address);
            }
            _ => {}
        }
    }

    fn define_number(&mut self, var: &Var, replay: Option<Replay>) -> Var {
        let shadow = match self.homes.get(&var.id) {
            Some(Target::Variable(shadow)) => quote!(#shadow),
            Some(Target::Link(link)) => read_if_active(link),
            None => quote!(__rt::zero()),
        };
        let number = self.optional("n", var, quote!(__rt::number(__tape, #var, #shadow)), replay);
        self.numbers.insert(var.id, number.clone());
        number
    }

    fn optional(&mut self, stem: &str, of: &Var, code: TokenStream, replay: Option<Replay>) -> Var {
        let var = self.vars.fresh(stem, if stem == "at" { Ty::Inert } else { Ty::Number }, of.span());
        self.out.push(Define { var: var.clone(), code, when: Condition::always(), optional: true, replay }.into());
        var
    }

    /// Where the value at `place` is, if that is behind a stable reference.
    fn address(&self, place: &Place) -> Option<TokenStream> {
        let mut address = self.addresses.get(&place.root.id)?.to_token_stream();
        for (position, step) in place.steps.iter().enumerate() {
            address = match step {
                Step::Deref if position == 0 => continue,
                Step::Elements(Ty::Slice(_)) => continue,
                Step::Elements(Ty::Vec(_)) if position == 1 => continue,
                Step::Elements(Ty::Array(_)) => quote!(__rt::Address::first(#address)),
                Step::Index { offset: Some(offset), .. } => quote!(__rt::Address::offset(#address, #offset)),
                _ => return None,
            };
        }
        place.is_behind_reference().then_some(address)
    }

    /// How to get the number at `place` again.
    fn reread(&self, var: &Var, place: &Place) -> Option<Replay> {
        if place.steps.is_empty() {
            return self.numbers.get(&place.root.id).map(|number| recomputed(quote!(#number)));
        }
        let address = self.address(place)?;
        let shadow = self.read_from.get(&var.id).map_or_else(|| quote!(__rt::zero()), read_if_active);
        let code = quote!(__rt::number(__tape, __rt::Address::load(#address), #shadow));
        Some(Replay { code, needs: place.root.stability.get(), is_address: true })
    }

    fn number(&self, var: &Var) -> TokenStream {
        match self.numbers.get(&var.id) {
            Some(number) => quote!(#number),
            None => quote!(__rt::number(__tape, #var, __rt::zero())),
        }
    }

    /// States the tangent of `value`, which `rule` has computed from `operands`, and the rule's slopes.
    pub(super) fn linearise(&mut self, value: &Var, rule: &Rule, operands: &[Var]) {
        let numbers: Vec<_> = operands.iter().map(|operand| self.number(operand)).collect();
        let mut operands: Vec<_> = operands
            .iter()
            .map(|value| Operand { value: value.clone(), shadow: self.shadow(value), slope: None })
            .collect();
        let position = self.out.len();
        let to = value.is_active().then(|| self.shadow_like(value, value.activity.get()));
        if let Some(to) = &to {
            self.house(value, to.clone());
        }
        let cheap = CHEAP.contains(&&*rule.name) || rule.is_small_power();
        let result = self.define_number(value, cheap.then(|| recomputed(quote!(__rt::apply(#rule, [#(#numbers),*])))));

        let Some(to) = to else { return };
        for (i, operand) in operands.iter_mut().enumerate().filter(|(_, operand)| operand.shadow.is_some()) {
            operand.slope = match &*rule.name {
                "add" | "sub" | "neg" | "identity" => None,
                "mul" => Some(numbers[1 - i].clone()),
                "exp" => Some(quote!(#result)),
                name => {
                    let slope = |result: &dyn ToTokens| match is_factored(rule, i) {
                        true => quote!(__rt::factors(#rule, [#(#numbers),*], #result)),
                        false => quote!(__rt::slope(#rule, #i, [#(#numbers),*], #result)),
                    };
                    let replay = if CHEAP_SLOPES.contains(&name) {
                        Some(slope(&quote!(__rt::blank())))
                    } else {
                        (rule.is_small_power() || matches!(name, "div" | "recip")).then(|| slope(&result))
                    };
                    Some(self.optional("slope", value, slope(&result), replay.map(recomputed)).to_token_stream())
                }
            };
        }
        let linear =
            Linear::Rule { to: to.clone(), rule: rule.clone(), value: value.clone(), operands, shortcut: None };
        self.out.insert(position, crate::ir::Stmt::Linear(to.activity.get(), linear));
    }
}

fn read_if_active(link: &Var) -> TokenStream {
    let active = link.activity.get();
    quote!(if #active { __rt::Link::read(#link) } else { __rt::zero() })
}

fn recomputed(code: TokenStream) -> Replay {
    Replay { code, needs: Stability::Always, is_address: false }
}

/// Whether a reference to `ty` points at nothing but real numbers, laid out in order.
fn holds_only_reals(ty: &Ty) -> bool {
    fn inline(ty: &Ty) -> bool {
        matches!(ty, Ty::Real) || matches!(ty, Ty::Array(element) if inline(element))
    }
    inline(ty) || matches!(ty, Ty::Slice(element) | Ty::Vec(element) if inline(element))
}
