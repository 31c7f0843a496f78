//! The IR as text, one statement to a line.

use std::fmt::{Display, Formatter, Result};

use quote::ToTokens;

use super::{Activity, Block, Call, Condition, Frame, Function, Linear, Op, Order, Stmt, Target, Var};

/// `code` with less space and without the runtime's path.
fn text(code: &impl ToTokens) -> String {
    let tight = [
        ("__rt :: ", ""),
        (" :: ", "::"),
        (" ,", ","),
        (" ;", ""),
        (" . ", "."),
        (" (", "("),
        ("& ", "&"),
        (" [", "["),
        (",[", ", ["),
        (",(", ", ("),
        ("=(", "= ("),
        ("(* ", "(*"),
    ];
    let code = code.to_token_stream().to_string().replace("__v", "_").replace("__tape , ", "");
    tight.iter().fold(code, |code, (loose, tight)| code.replace(loose, tight))
}

fn list<T: ToTokens>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| text(&item)).collect::<Vec<_>>().join(", ")
}

fn shadows<'a>(items: impl IntoIterator<Item = &'a Option<Var>>) -> String {
    list(items.into_iter().map(|item| item.as_ref().map_or(quote::quote!(0), Var::to_token_stream)))
}

/// ` if ..`, unless the condition always holds.
fn when(condition: impl Into<Condition>) -> String {
    let condition = condition.into();
    if condition.is_always() {
        String::new()
    } else {
        format!(" if {}", text(&condition.flag()).replace("__", "").replace(' ', ""))
    }
}

/// A value's name, with a mark if it is active.
fn value(var: &Var) -> String {
    let activity = var.activity.get();
    let mark = if activity == Activity::NEVER { String::new() } else { format!(" [active{}]", when(activity)) };
    format!("{}{}{mark}", if var.mutable.get() { "mut " } else { "" }, text(&var.name))
}

fn target(target: &Target) -> String {
    match target {
        Target::Variable(shadow) => text(shadow),
        Target::Link(link) => format!("*{}", text(link)),
    }
}

fn call(call: &Call) -> String {
    format!("{} = call {}", value(&call.result), text(&call.original))
}

fn frame(Frame { var, row, .. }: &Frame) -> String {
    let row = row.as_ref().map(|(rows, counter)| format!(" at {}[{}]", text(rows), text(counter)));
    format!("{}{}", text(var), row.unwrap_or_default())
}

fn linear(linear: &Linear) -> String {
    let (to, from) = match linear {
        Linear::Rule { to, rule, operands, shortcut, .. } => {
            let shortcut = shortcut.iter().map(|(from, slope)| format!(", or {} * {}", text(slope), text(from)));
            let operands = shadows(operands.iter().map(|it| &it.shadow));
            (to, format!("{}'({operands}){}", rule.name, shortcut.collect::<String>()))
        }
        Linear::Copy { to, from } => (to, shadows([from])),
        Linear::Adapt { to, from, .. } => (to, format!("adapt {}", shadows([from]))),
        Linear::Read { to, link, .. } => (to, format!("*{}", text(link))),
        Linear::Bind { to, link, .. } => (to, format!("bind {}", text(link))),
        Linear::Pick { to, from, key, .. } => (to, format!("{}.#{key:x}", text(from))),
        Linear::Cell { link, from } => return format!("*{} holds {}", text(link), text(from)),
        Linear::Build { to, fields, .. } => (to, format!("build({})", shadows(fields.iter().map(|(_, field)| field)))),
        Linear::Assign { target: to, from, .. } => return format!("{} <- {}", target(to), text(from)),
        Linear::Sum { target: to, from, negate } => {
            return format!("{} {}= {}", target(to), if *negate { '-' } else { '+' }, text(from));
        }
        Linear::Call { call: it, to, back, args, .. } => {
            return format!("{}, {}, {} with ({})", text(to), text(back), call(it), shadows(args));
        }
    };
    format!("{} = {from}", text(to))
}

/// The line of a statement, which opens its block if it has one.
fn line(stmt: &Stmt) -> String {
    match stmt {
        Stmt::Let { var, value: code, op } => {
            let kind = match op {
                Op::Constant if stmt.pure().is_some() => "pure",
                Op::Constant => "constant",
                Op::Rule { .. } => "rule",
                Op::Read(_) => "read",
                Op::Borrow(_) => "borrow",
                Op::Bind(_) => "bind",
                Op::Build { .. } => "build",
            };
            format!("{} = {kind} {}", value(var), text(code))
        }
        Stmt::Declare(var) => format!("declare {}", value(var)),
        Stmt::Store { place, value } => format!("{} <- {}", text(place), text(value)),
        Stmt::Accumulate { place, value, negate } => {
            format!("{} {}= {}", text(place), if *negate { '-' } else { '+' }, text(value))
        }
        Stmt::Call(it) => call(it),
        Stmt::Locate { var, place, index, .. } => {
            format!("{} = locate {}[{}]", text(var), text(place), text(index))
        }
        Stmt::Verbatim(code) => text(code),
        Stmt::Item(item) => text(item),
        Stmt::Unpack { group, members } => format!("{} = {}", list(members), text(group)),
        Stmt::Do(activity, code) => format!("{}{}", text(code), when(*activity)),
        Stmt::Branch { scrutinee, .. } => format!("match {}", text(scrutinee)),
        Stmt::Loop(looped) => {
            let limit = looped.limit.as_ref().map(|limit| format!(" below {}", text(limit))).unwrap_or_default();
            let split = if looped.split.is_empty() {
                String::new()
            } else {
                format!(", splitting {}", list(looped.split.iter().map(|it| &it.total)))
            };
            let start = looped.round.as_ref().map(|round| format!(", from {}", text(&round.start))).unwrap_or_default();
            let direction = match looped.order {
                Order::Forwards => "",
                Order::Backwards => ", backwards",
                Order::Listed => ", as listed",
            };
            let split =
                looped.later.iter().fold(split, |all, stage| format!("{all}, then with [{}]", list(&stage.taken)));
            format!("loop {}{limit}{start}{direction}{split}", text(&looped.counter))
        }
        Stmt::Rounds(it) => {
            format!(
                "rounds adding to {}, reading [{}], scratch [{}]",
                list(it.totals.iter().map(|total| &total.shadow)),
                list(&it.read),
                list(&it.scratch)
            )
        }
        Stmt::Rewind(it) => format!("rewind with {}, partials [{}]", list(&it.seeds), list(&it.partials)),
        Stmt::Scope { label, .. } => format!("scope {}", text(label)),
        Stmt::Exit(label) => format!("exit {label}"),
        Stmt::NonEmpty { count, .. } => format!("unless {} is zero", text(count)),
        Stmt::Send { when: active, link, adjoint, .. } => {
            format!("*{} += {}{}", text(link), text(adjoint), when(*active))
        }
        Stmt::Cut => "cut".to_owned(),
        Stmt::Enter => "enter".to_owned(),
        Stmt::Leave(kept) | Stmt::Dropping { exports: kept, .. } => format!("drop all but [{}]", list(kept)),
        Stmt::Rest(_) => "rest".to_owned(),
        Stmt::Define(define) => {
            format!("{} = {}{}", value(&define.var), text(&define.value), when(define.when.clone()))
        }
        Stmt::Linear(activity, it) => format!("{}{}", linear(it), when(*activity)),
        Stmt::Add(add) => format!("{} += {}{}", text(&add.total), text(&add.term), when(add.when)),
        Stmt::Mark { var, value } => format!("mark {} = {}", text(var), text(value)),
        Stmt::Open(it) => {
            let slots: Vec<String> =
                it.slots.iter().map(|(var, needed)| format!("{}{}", text(var), when(needed.clone()))).collect();
            format!("open {} for {}", text(&it.var), slots.join(", "))
        }
        Stmt::Save { frame, slot, value } => format!("{}.{slot} <- {}", text(frame), text(value)),
        Stmt::Push(it) => format!("push {}", frame(it)),
        Stmt::Pop(it) => format!("pop {}", frame(it)),
        Stmt::Restore { var, frame, slot } => format!("{} = {}.{slot}", text(var), text(frame)),
    }
}

fn block(out: &mut Formatter, body: &Block, depth: usize) -> Result {
    for stmt in &body.stmts {
        writeln!(out, "{}{}", "  ".repeat(depth), line(stmt).trim_end())?;
        let Stmt::Branch { arms, .. } = stmt else {
            stmt.blocks().into_iter().try_for_each(|inner| block(out, inner, depth + 1))?;
            continue;
        };
        for arm in arms {
            writeln!(out, "{}{} =>", "  ".repeat(depth + 1), text(&arm.pattern))?;
            block(out, &arm.body, depth + 2)?;
        }
    }
    Ok(())
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let params: Vec<String> = self.params.iter().map(|param| value(&param.value)).collect();
        writeln!(out, "forward({}) -> {}", params.join(", "), text(&self.result))?;
        block(out, &self.forward, 1)?;
        if !self.reverse.stmts.is_empty() {
            writeln!(out, "reverse")?;
        }
        block(out, &self.reverse, 1)
    }
}
