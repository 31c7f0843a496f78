//! Each test starts itself again under `mpirun`, where its job runs on every rank.

mod derivatives;
mod faults;

use std::process::{Command, Output};

use rlx_ad::Ranks;

const INSIDE: &str = "RLX_INSIDE_JOB";

/// Runs the current test on so many ranks. On one of those, it runs `job` and ends the process.
fn launch(size: usize, job: fn(&mut Ranks)) -> Output {
    if std::env::var_os(INSIDE).is_some() {
        job(&mut Ranks::world());
        std::process::exit(0);
    }
    Command::new("mpirun")
        .args(["-n", &size.to_string()])
        .arg(std::env::current_exe().unwrap())
        .args([std::thread::current().name().unwrap(), "--exact", "--nocapture"])
        .env(INSIDE, "1")
        // A deadlock has to end the test. Open MPI needs the others in a small container.
        .env("MPIEXEC_TIMEOUT", "120")
        .envs(["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"].map(|name| (name, "1")))
        .env("OMPI_MCA_rmaps_base_oversubscribe", "1")
        .output()
        .expect("`mpirun` is installed")
}

fn succeeds(job: fn(&mut Ranks)) {
    for size in [1, 2, 4] {
        let output = launch(size, job);
        assert!(output.status.success(), "on {size} ranks: {}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(String::from_utf8_lossy(&output.stdout).matches("running 1 test").count(), size);
    }
}

fn ends_with(message: &str, job: fn(&mut Ranks)) {
    let output = launch(3, job);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(101) && errors.contains(message), "{}: {errors}", output.status);
}
