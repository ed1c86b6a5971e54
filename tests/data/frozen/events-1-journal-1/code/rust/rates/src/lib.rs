pub const PERCENT: u64 = 3;
