//! The supervisor's end of one worker process.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::time::{Duration, Instant};

use super::catalog::{CaseGroup, Catalog, InvalidSuite};
use super::channel::{Received, Receiver};
use super::protocol::{Order, Reply, VERSION};
use crate::args::random_seed;
use crate::capture::Capture;
use crate::process::{Ending, Process, Step, Stop};
use crate::report::Report;

/// How long a worker with nothing left to do may take to exit.
const EXIT_TIME: Duration = Duration::from_secs(30);

pub struct Worker<'a> {
    pub process: Process,
    orders: Option<ChildStdin>,
    receiver: Receiver,
    output: Capture,
    events: VecDeque<Event>,
    /// Where output goes at once, under `--nocapture`.
    echo: Option<&'a Report>,
    pub has_greeted: bool,
    pub has_run: bool,
}

pub enum Event {
    /// With a `Started` or `Done` comes the output since the one before.
    Reply(Reply, String),
    /// The worker has sent nothing new for a whole tick.
    Quiet,
    /// All that had been read has been handed over, but more may be waiting in the pipe.
    Drained,
    Ended(Ending, String),
}

pub enum Listing {
    Cases(Catalog),
    /// The suite's own complaint, such as that a folder is missing.
    Invalid(InvalidSuite),
    /// The process ended without a list.
    Ended(Ending, String),
}

impl<'a> Worker<'a> {
    pub fn spawn(
        mut command: Command,
        reformats: bool,
        echo: Option<&'a Report>,
    ) -> io::Result<Worker<'a>> {
        let key = format!("{:08x}{:08x}", random_seed(), random_seed());
        command
            .args(["run-tests", "--worker", &key])
            .args(reformats.then_some("--reformat"))
            .stdin(Stdio::piped());
        let mut process = Process::spawn(command)?;
        let (orders, receiver) = (process.take_stdin(), Receiver::new(&key));
        Ok(Worker {
            process,
            orders,
            receiver,
            output: Capture::default(),
            events: VecDeque::new(),
            echo,
            has_greeted: false,
            has_run: false,
        })
    }

    /// A worker that cannot be written to has ended, which the next event will say.
    pub fn order(&mut self, order: &Order<'_>) {
        let _ = self.orders.as_mut().map(|orders| orders.write_all(order.encode().as_bytes()));
    }

    /// Waits at most one tick.
    pub fn next_event(&mut self) -> io::Result<Event> {
        if self.events.is_empty() {
            self.read()?;
        }
        Ok(self.events.pop_front().unwrap_or(Event::Drained))
    }

    fn read(&mut self) -> io::Result<()> {
        let Worker { process, receiver, output, events, echo, .. } = self;
        let (mut is_quiet, mut is_garbled, mut greeting) = (true, false, None);
        let step = process.step(&mut |chunk| {
            is_quiet = false;
            receiver.push(chunk, &mut |received| match received {
                Received::Output(bytes) => {
                    output.push(bytes);
                    echo.inspect(|report| report.echo(bytes));
                }
                Received::Message(line) => match Reply::decode(line) {
                    Some(Reply::Hello { version }) => greeting = Some(version),
                    Some(reply @ (Reply::Started | Reply::Done { .. })) => {
                        events.push_back(Event::Reply(reply, output.take()))
                    }
                    Some(reply) => events.push_back(Event::Reply(reply, String::new())),
                    None => is_garbled = true,
                },
            });
        })?;
        self.has_greeted |= greeting.is_some();
        if is_garbled || greeting.is_some_and(|version| version != VERSION) {
            return Err(io::Error::other(
                "its `tintype-suite` library and this command do not understand each other; update the older one",
            ));
        }
        self.events.push_back(match step {
            Step::Ended(ending) => Event::Ended(ending, self.output.take()),
            Step::Running if is_quiet => Event::Quiet,
            Step::Running => Event::Drained,
        });
        Ok(())
    }

    pub fn list(&mut self, timeout: Option<Duration>) -> io::Result<Listing> {
        self.order(&Order::List);
        let (mut catalog, started) = (Catalog::default(), Instant::now());
        loop {
            match self.next_event()? {
                Event::Reply(Reply::Group { policy, fixture_folder }, _) => {
                    catalog.groups.push(CaseGroup { policy, fixture_folder, cases: Vec::new() })
                }
                Event::Reply(Reply::Case(case), _) => catalog
                    .groups
                    .last_mut()
                    .into_iter()
                    .zip([case])
                    .for_each(|(group, case)| group.cases.push(case)),
                Event::Reply(Reply::Listed(result), _) => {
                    return Ok(result
                        .and_then(|()| catalog.finished())
                        .map_or_else(Listing::Invalid, Listing::Cases));
                }
                Event::Ended(ending, output) => return Ok(Listing::Ended(ending, output)),
                _ => self.process.enforce(timeout, started),
            }
        }
    }

    /// Lets `main` return, so that its destructors run and coverage is written. Gives what went wrong
    /// on the way, with the output.
    pub fn dismiss(mut self) -> io::Result<Option<(String, String)>> {
        self.orders = None;
        let (started, mut complaint) = (Instant::now(), None);
        loop {
            match self.next_event()? {
                Event::Reply(Reply::Assertion(event), _) if event.is_failure() => {
                    complaint = Some(
                        "an assertion failed on another thread after its case had ended".to_owned(),
                    );
                }
                Event::Ended(ending, output) => {
                    let is_clean = ending.is_success() || ending.stop == Some(Stop::Interrupt);
                    let exit = (!is_clean).then(|| {
                        format!("a worker failed after its last case ({})", ending.status)
                    });
                    return Ok(complaint.or(exit).map(|complaint| (complaint, output)));
                }
                _ => self.process.enforce(Some(EXIT_TIME), started),
            }
        }
    }
}
