//! Code that must not compile, each beside a twin that does.
//!
//! A trait's `map` that takes a matrix by value beats nalgebra's, unless the receiver is a reference.
//!
//! ```compile_fail
//! use nalgebra_0_35::Vector3;
//! trait Keep {
//!     fn map(self, _: impl Fn(f64) -> f64) -> Vector3<f64>;
//! }
//! impl Keep for Vector3<f64> {
//!     fn map(self, _: impl Fn(f64) -> f64) -> Vector3<f64> {
//!         self
//!     }
//! }
//! #[rlx_ad::differentiate]
//! fn f(v: Vector3<f64>) -> f64 {
//!     v.map(|it| it * it).sum()
//! }
//! ```
//!
//! ```
//! use nalgebra_0_35::Vector3;
//! trait Keep {
//!     fn map(self, _: impl Fn(f64) -> f64) -> Vector3<f64>;
//! }
//! impl Keep for Vector3<f64> {
//!     fn map(self, _: impl Fn(f64) -> f64) -> Vector3<f64> {
//!         self
//!     }
//! }
//! #[rlx_ad::differentiate]
//! fn f(v: &Vector3<f64>) -> f64 {
//!     v.map(|it| it * it).sum()
//! }
//! ```
//!
//! One that borrows a vector beats glam's, if the receiver is a reference.
//!
//! ```compile_fail
//! use glam::DVec3;
//! trait Keep {
//!     fn map(&self, _: impl Fn(f64) -> f64) -> DVec3;
//! }
//! impl Keep for DVec3 {
//!     fn map(&self, _: impl Fn(f64) -> f64) -> DVec3 {
//!         *self
//!     }
//! }
//! #[rlx_ad::differentiate]
//! fn f(v: &DVec3) -> f64 {
//!     v.map(|it| it * it).x
//! }
//! ```
//!
//! ```
//! use glam::DVec3;
//! trait Keep {
//!     fn map(&self, _: impl Fn(f64) -> f64) -> DVec3;
//! }
//! impl Keep for DVec3 {
//!     fn map(&self, _: impl Fn(f64) -> f64) -> DVec3 {
//!         *self
//!     }
//! }
//! #[rlx_ad::differentiate]
//! fn f(v: DVec3) -> f64 {
//!     v.map(|it| it * it).x
//! }
//! ```
//!
//! Any trait's method of an array beats ndarray's.
//!
//! ```compile_fail
//! use ndarray::Array1;
//! trait Total {
//!     fn sum(&self) -> f64 {
//!         0.0
//!     }
//! }
//! impl Total for Array1<f64> {}
//! #[rlx_ad::differentiate]
//! fn f(v: &Array1<f64>) -> f64 {
//!     v.sum()
//! }
//! ```
//!
//! ```
//! use ndarray::Array1;
//! trait Total {
//!     fn sum(&self) -> f64 {
//!         0.0
//!     }
//! }
//! impl Total for Array1<f64> {}
//! #[rlx_ad::differentiate]
//! fn f(v: &Array1<f64>) -> f64 {
//!     v.mean().unwrap()
//! }
//! ```
//!
//! `mapv_into` on a view would have to write through it.
//!
//! ```compile_fail
//! use ndarray::Array1;
//! #[rlx_ad::differentiate]
//! fn f(mut v: Array1<f64>) -> f64 {
//!     v.view_mut().mapv_into(|it| it * it).sum()
//! }
//! ```
//!
//! ```
//! use ndarray::Array1;
//! #[rlx_ad::differentiate]
//! fn f(v: Array1<f64>) -> f64 {
//!     v.mapv_into(|it| it * it).sum()
//! }
//! ```
