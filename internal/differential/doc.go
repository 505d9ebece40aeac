// Package differential holds tables to their promise that they change only what they
// speak of. Its tests plan random resources with and without one, on both hosts.
//
// INPLACE_CASES sets how many changes each test plans, and INPLACE_CASES_SEED which.
package differential
