//! Buffers, limits and failures of a device.

use rlx_ad::differentiate;
use rlx_ad::gpu::{Error, Gpu, wgpu};

use crate::check::{assert_close, download, gpu, samples, upload};

/// A device of its own, without `f64`.
pub fn open(required_limits: wgpu::Limits) -> (wgpu::Device, Gpu) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let adapter = adapters.iter().find(|adapter| adapter.get_info().name == gpu().name()).unwrap();
    let required_limits = wgpu::Limits { max_immediate_size: 128, ..required_limits };
    let descriptor =
        wgpu::DeviceDescriptor { required_limits, required_features: wgpu::Features::IMMEDIATES, ..Default::default() };
    let (device, _queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    (device.clone(), Gpu::from_device(device).unwrap())
}

pub fn small() -> Gpu {
    let limits = wgpu::Limits {
        max_storage_buffer_binding_size: 16 << 10,
        max_buffer_size: 1 << 20,
        max_compute_workgroups_per_dimension: 7,
        ..Default::default()
    };
    open(limits).1
}

pub fn singles(len: usize, seed: u32) -> Vec<f32> {
    samples(len, seed).into_iter().map(|x| x as f32).collect()
}

#[differentiate(batch, gpu, wrt(weights))]
fn error(x: f32, y: f32, weights: &[f32]) -> f32 {
    (weights[0] * x + weights[1] - y).powi(2)
}

#[differentiate(gpu(weight, slope))]
fn descend(weight: f32, slope: f32, rate: f32) -> f32 {
    weight - rate * slope
}

#[test]
fn a_training_loop_stays_on_the_device_and_compiles_once() {
    let ((_, gpu), x) = (open(wgpu::Limits::default()), singles(1000, 1));
    let y: Vec<f32> = x.iter().map(|x| 3.0 * x - 1.0).collect();
    let [x, y, rate, mut weights] = [&x[..], &y, &[2e-4], &[0.0; 2]].map(|values| gpu.upload(values).unwrap());
    for _ in 0..40 {
        weights = gpu_descend(&weights, &gpu_grad_error(&x, &y, &weights).unwrap(), &rate).unwrap();
    }
    assert_close("weights", &download(&weights), &[3.0, -1.0], 1e-5);
    assert_eq!(gpu.compiled_kernels(), 2);
}

#[differentiate(batch, gpu)]
fn relax(start: f32, steps: u32, pull: &[f32; 2]) -> f32 {
    let mut x = start;
    for _ in 0..steps {
        x += 1e-3 * (pull[0] - x * x * x * pull[1]);
    }
    x
}

#[test]
fn a_batch_above_the_limits_is_split() {
    let (gpu, x, y) = (small(), singles(10_001, 1), singles(10_001, 2));
    let [on_x, on_y, weights] = [&x[..], &y, &[0.5, 0.25]].map(|values| gpu.upload(values).unwrap());
    let (values, sums) = gpu_value_and_grad_error(&on_x, &on_y, &weights).unwrap();
    let (expected, expected_sums) = batch_value_and_grad_error(&x, &y, &[0.5, 0.25]);
    assert_close("values", &download(&values), &expected, 1e-6);
    assert_close("sums", &download(&sums), &expected_sums, 1e-5);
    let columns = download(&gpu_jacobian_error(&on_x, &on_y, &weights).unwrap());
    assert_close("columns", &columns, &batch_jacobian_error(&x, &y, &[0.5, 0.25]), 1e-6);
}

#[test]
fn a_stack_grows_until_the_device_has_no_room() {
    let (gpu, start, pull) = (small(), singles(150, 1), [0.5, 1.0]);
    let run = |longest: u32| {
        let steps: Vec<u32> = (0..150).map(|item| longest * item / 149).collect();
        let (own, shared) = gpu_grad_relax(&gpu.upload(&start)?, &gpu.upload(&steps)?, &gpu.upload(&[pull])?)?;
        let (expected, expected_shared) = batch_grad_relax(&start, &steps, &pull);
        assert_close("own", &own.download()?, &expected, 1e-4);
        assert_close("shared", &download(&shared)[0], &expected_shared, 1e-4);
        Ok(())
    };
    assert_eq!([3, 500, 20].map(run), [Ok(()), Ok(()), Ok(())]);
    assert!(matches!(run(5000), Err(Error::OutOfMemory(message)) if message.contains("saves in its loops")));
    assert_eq!(run(20), Ok(()));
}

#[test]
fn a_very_long_loop_is_right_or_an_error() {
    for steps in [30_000, 40_000, 200_000] {
        match gpu_grad_relax(&upload(&[0.1]), &upload(&[steps]), &upload(&[[1e-3, 1e-3]]))
            .and_then(|it| it.0.download())
        {
            Ok(own) => assert_close("slope", &own, &[grad_relax(0.1, steps, &[1e-3, 1e-3]).0], 1e-2),
            Err(error) => {
                assert!(steps > 30_000 && error.to_string().contains("stopped a long loop"), "{steps}: {error}")
            }
        }
    }
}

#[differentiate(gpu)]
fn square(x: f64) -> f64 {
    x * x
}

#[test]
fn doubles_need_a_device_that_has_them() {
    let plain = small();
    assert!(gpu().supports_f64() && !plain.supports_f64());
    let outcome = gpu_grad_square(&plain.upload(&[1.0]).unwrap());
    assert!(matches!(outcome, Err(Error::Unsupported(message)) if message.contains("`f64`")));
}

#[test]
fn bad_arguments_are_errors() {
    let (one, two) = (upload(&[1.0f32]), upload(&[1.0f32; 2]));
    let arguments = |message: &str| Error::Arguments(message.to_owned());
    let shared = "`rate` is shared by all items, so its buffer needs length 1, not 2";
    assert_eq!(gpu_descend(&one, &one, &two).unwrap_err(), arguments(shared));
    let elsewhere = small().upload(&[1.0]).unwrap();
    assert_eq!(
        gpu_descend(&one, &elsewhere, &one).unwrap_err(),
        arguments("`slope` is on another `Gpu` than `weight`")
    );
    assert_eq!({ two }.overwrite(&[1.0]), Err(arguments("a buffer of length 2 cannot take 1 values")));
    assert!(matches!(gpu().upload(&[usize::MAX]), Err(Error::Arguments(_))));
    assert_eq!(download(&upload(&[(-5_isize, true, 7_usize)])), [(-5, true, 7)]);
}

#[test]
fn what_does_not_fit_is_an_error() {
    assert!(matches!(gpu().zeros::<f64>(usize::MAX / 2), Err(Error::OutOfMemory(_))));
    let gpu = small();
    let (x, weights) = (gpu.zeros(1).unwrap(), gpu.zeros(5000).unwrap());
    assert!(matches!(gpu_error(&x, &x, &weights), Err(Error::OutOfMemory(message)) if message.contains("`weights`")));
}

#[test]
fn a_lost_device_is_an_error() {
    type Call = fn(&Gpu, &rlx_ad::gpu::Buffer<f32>) -> Option<Error>;
    let calls: [Call; 3] = [
        |_, x| gpu_descend(x, x, x).and_then(|it| it.wait()).err(),
        |_, x| x.download().err(),
        |gpu, _| gpu.upload(&[1.0]).and_then(|it| it.wait()).err(),
    ];
    for call in calls {
        let (device, gpu) = open(wgpu::Limits::default());
        let x = gpu.upload(&[1.0]).unwrap();
        device.destroy();
        assert!(matches!(call(&gpu, &x), Some(Error::DeviceLost(_))));
    }
}

/// Whether this process has the environment `variable`. If not, it runs the `test` in another that has.
fn is_under(variable: &str, value: &str, test: &str) -> bool {
    if std::env::var(variable).is_ok_and(|found| found == value) {
        return true;
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    let output = again.args(["--exact", test]).env_remove("WGPU_ADAPTER_NAME").env(variable, value).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    false
}

#[test]
fn no_adapter_is_an_error() {
    // This build has no such back end.
    if is_under("WGPU_BACKEND", "noop", "device::no_adapter_is_an_error") {
        assert!(matches!(Gpu::allowing_software(), Err(Error::NoAdapter(_))));
    }
}

#[test]
fn an_adapter_is_chosen_by_name() {
    if is_under("WGPU_ADAPTER_NAME", &gpu().name(), "device::an_adapter_is_chosen_by_name") {
        assert_eq!(Gpu::new().unwrap().name(), gpu().name());
    }
}

#[test]
fn a_software_driver_is_not_taken_unasked() {
    if is_under("WGPU_POWER_PREF", "high", "device::a_software_driver_is_not_taken_unasked") {
        match Gpu::new() {
            Ok(gpu) => assert!(!gpu.is_software() || std::env::var_os("WGPU_ADAPTER_NAME").is_some()),
            Err(error) => assert!([&gpu().name(), "allowing_software"].iter().all(|it| error.to_string().contains(it))),
        }
    }
}
