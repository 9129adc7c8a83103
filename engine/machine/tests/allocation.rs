//! Spills and allocates random functions on random register files, and has the checker follow every value.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig { cases: 800, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_value_is_where_it_is_read(bytes in vec(any::<u8>(), 0..700)) {
        prop_assert_eq!(rulec_machine::trial::run(&bytes), Ok(()));
    }
}
