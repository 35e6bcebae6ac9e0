//! Exact sums, and the statistics that SQLite lacks. All work over windows too.

use rusqlite::functions::{Aggregate, Context, WindowAggregate};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Result};

use super::error::{BAD_PERCENTILE, NOT_A_NUMBER, failure};
use super::functions::{FLAGS, number};

/// The functions that add up or rank numbers, and so need them all in one unit.
pub(super) const NAMES: &[&str] = &[
    "sum",
    "total",
    "avg",
    "min",
    "max",
    "median",
    "percentile",
    "percentile_cont",
    "percentile_disc",
    "stddev",
    "stdev",
    "stddev_samp",
    "stddev_pop",
    "variance",
    "var_samp",
    "var_pop",
];

/// Amounts with up to four decimals are added as whole ten-thousandths.
const SCALE: f64 = 10_000.0;

pub(super) fn register(database: &Connection) -> Result<()> {
    for (name, adding) in [("sum", Adding::Sum), ("total", Adding::Total), ("avg", Adding::Mean)] {
        database.create_window_function(name, 1, FLAGS, adding)?;
    }
    let spread = |sample, root| Statistic::Spread { sample, root };
    for (name, arguments, statistic) in [
        ("median", 1, Statistic::Quantile { out_of: 1.0, exact: false }),
        ("percentile", 2, Statistic::Quantile { out_of: 100.0, exact: false }),
        ("percentile_cont", 2, Statistic::Quantile { out_of: 1.0, exact: false }),
        ("percentile_disc", 2, Statistic::Quantile { out_of: 1.0, exact: true }),
        ("stddev", 1, spread(true, true)),
        ("stdev", 1, spread(true, true)),
        ("stddev_samp", 1, spread(true, true)),
        ("stddev_pop", 1, spread(false, true)),
        ("variance", 1, spread(true, false)),
        ("var_samp", 1, spread(true, false)),
        ("var_pop", 1, spread(false, false)),
    ] {
        database.create_window_function(name, arguments, FLAGS, statistic)?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Adding {
    Sum,
    Total,
    Mean,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    count: i64,
    /// How many of the values were not integers.
    reals: i64,
    scaled: i128,
    /// What has more decimals, and the error of adding it (Neumaier's method).
    rest: f64,
    lost: f64,
}

impl Sum {
    #[inline]
    fn add(&mut self, value: ValueRef<'_>, sign: i8) -> Result<()> {
        if let ValueRef::Integer(whole) = value {
            self.scaled += i128::from(whole) * i128::from(sign) * SCALE as i128;
            self.count += i64::from(sign);
            return Ok(());
        }
        let Some(value) = number(value)? else { return Ok(()) };
        self.count += i64::from(sign);
        self.reals += i64::from(sign);
        let value = value * f64::from(sign);
        let scaled = value * SCALE;
        let nearest = (scaled + 0.5_f64.copysign(scaled)) as i64;
        // A product such as 19.99 * 3 is a few last bits away from the amount that it means.
        if scaled.abs() < 9e15 && (scaled - nearest as f64).abs() <= scaled.abs() * 1e-15 {
            self.scaled += i128::from(nearest);
        } else {
            let sum = self.rest + value;
            let (large, small) = if self.rest.abs() >= value.abs() {
                (self.rest, value)
            } else {
                (value, self.rest)
            };
            self.lost += (large - sum) + small;
            self.rest = sum;
        }
        Ok(())
    }

    fn total(&self) -> f64 {
        let exact = format!("{}e-4", self.scaled).parse().unwrap_or(f64::NAN);
        exact + (self.rest + self.lost)
    }
}

impl Adding {
    fn result(self, sum: Sum) -> Value {
        match self {
            Self::Total => Value::Real(sum.total()),
            _ if sum.count == 0 => Value::Null,
            Self::Mean => Value::Real(sum.total() / sum.count as f64),
            Self::Sum => match i64::try_from(sum.scaled / SCALE as i128) {
                Ok(whole) if sum.reals == 0 => Value::Integer(whole),
                _ => Value::Real(sum.total()),
            },
        }
    }
}

impl Aggregate<Sum, Value> for Adding {
    fn init(&self, _: &mut Context<'_>) -> Result<Sum> {
        Ok(Sum::default())
    }

    fn step(&self, context: &mut Context<'_>, sum: &mut Sum) -> Result<()> {
        sum.add(context.get_raw(0), 1)
    }

    fn finalize(&self, _: &mut Context<'_>, sum: Option<Sum>) -> Result<Value> {
        Ok(self.result(sum.unwrap_or_default()))
    }
}

impl WindowAggregate<Sum, Value> for Adding {
    fn value(&self, sum: Option<&mut Sum>) -> Result<Value> {
        Ok(self.result(sum.copied().unwrap_or_default()))
    }

    fn inverse(&self, context: &mut Context<'_>, sum: &mut Sum) -> Result<()> {
        sum.add(context.get_raw(0), -1)
    }
}

#[derive(Clone, Copy)]
enum Statistic {
    /// An `exact` one is always one of the values, never a point between two.
    Quantile {
        out_of: f64,
        exact: bool,
    },
    Spread {
        sample: bool,
        root: bool,
    },
}

struct Sample {
    values: Vec<f64>,
    fraction: f64,
}

impl Statistic {
    fn result(self, Sample { values, fraction }: &mut Sample) -> Option<f64> {
        let count = values.len() as f64;
        match self {
            Self::Quantile { exact, .. } => {
                values.sort_by(f64::total_cmp);
                let position = if exact {
                    (*fraction * count).ceil() - 1.0
                } else {
                    *fraction * (count - 1.0)
                };
                let (below, above) =
                    (values.get(position.floor() as usize)?, values.get(position.ceil() as usize)?);
                Some(below + (above - below) * position.fract())
            }
            Self::Spread { sample, root } => {
                let mean = values.iter().sum::<f64>() / count;
                let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
                let freedom = Some(count - f64::from(sample)).filter(|&freedom| freedom > 0.0)?;
                Some(if root { (squares / freedom).sqrt() } else { squares / freedom })
            }
        }
    }
}

impl Aggregate<Sample, Option<f64>> for Statistic {
    fn init(&self, context: &mut Context<'_>) -> Result<Sample> {
        let fraction = match *self {
            Self::Quantile { out_of, .. } if context.len() > 1 => {
                number(context.get_raw(1))?.ok_or_else(|| failure(NOT_A_NUMBER))? / out_of
            }
            _ => 0.5,
        };
        if !(0.0..=1.0).contains(&fraction) {
            return Err(failure(BAD_PERCENTILE));
        }
        Ok(Sample { values: Vec::new(), fraction })
    }

    fn step(&self, context: &mut Context<'_>, sample: &mut Sample) -> Result<()> {
        sample.values.extend(number(context.get_raw(0))?);
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, sample: Option<Sample>) -> Result<Option<f64>> {
        Ok(sample.and_then(|mut sample| self.result(&mut sample)))
    }
}

impl WindowAggregate<Sample, Option<f64>> for Statistic {
    fn value(&self, sample: Option<&mut Sample>) -> Result<Option<f64>> {
        Ok(sample.and_then(|sample| self.result(sample)))
    }

    fn inverse(&self, context: &mut Context<'_>, sample: &mut Sample) -> Result<()> {
        let leaving = number(context.get_raw(0))?;
        if let Some(position) = sample.values.iter().position(|&value| Some(value) == leaving) {
            sample.values.remove(position);
        }
        Ok(())
    }
}
