//! What can be checked of a shader for Metal and DirectX without their compilers.

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{BinaryOperator as Operator, Expression, ScalarKind};

pub fn check(source: &str) {
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let validate = |capabilities| Validator::new(ValidationFlags::all(), capabilities).validate(&module).unwrap();

    // Under fast math, a comparison with NaN can have either result.
    let info = validate(Capabilities::all());
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    for (function, info) in functions.chain([(&module.entry_points[0].function, info.get_entry_point(0))]) {
        let name = function.name.as_deref().unwrap();
        for (_, expression) in function.expressions.iter() {
            use Operator::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
            if let Expression::Binary {
                op: Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual, left, ..
            } = *expression
            {
                let is_real = info[left].ty.inner_with(&module.types).scalar_kind() == Some(ScalarKind::Float);
                let is_guard = ["less_", "at_most_", "equal_"].iter().any(|guard| name.starts_with(guard));
                assert!(!is_real || is_guard, "`{name}` compares reals without a guard");
            }
        }
    }

    // wgpu offers doubles only on Vulkan.
    if source.contains("wgpu_f64") {
        return;
    }
    let (mut in_hlsl, immediates_target) = (String::new(), Some(hlsl::BindTarget::default()));
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, immediates_target, ..Default::default() };
    let info = validate(hlsl::supported_capabilities());
    let written = hlsl::Writer::new(&mut in_hlsl, &options, &Default::default()).write(&module, &info, None).unwrap();
    assert!(written.entry_point_names[0].is_ok(), "HLSL: {:?}", written.entry_point_names);

    let (options, info) =
        (msl::Options { lang_version: (2, 3), ..Default::default() }, validate(msl::supported_capabilities()));
    let (in_msl, written) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(written.entry_point_names[0].is_ok(), "MSL: {:?}", written.entry_point_names);
    for test in ["isnan", "isinf", "isfinite"] {
        assert!(!in_hlsl.contains(test) && !in_msl.contains(test), "fast math removes `{test}`");
    }
}
