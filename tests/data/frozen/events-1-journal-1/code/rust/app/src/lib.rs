mod fees;
mod limits;
