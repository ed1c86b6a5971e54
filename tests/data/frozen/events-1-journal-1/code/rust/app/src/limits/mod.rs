const UNIT: u64 = 100;
pub const FREE: u64 = UNIT * 50;
pub const OTHER: u64 = 7;

pub enum Tier {
    Basic = 1,
    Gold,
}
