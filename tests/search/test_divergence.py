import csv
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bicameral.ledger.search.divergence import disagreement
from tests.support import DATA

DISAGREE = [
    ("value", "The processing fee is 2%", "The processing fee is 5%"),
    ("value", "Charge a 2% fee on every order", "Raise the order fee to five percent"),
    ("value", "Charge a 2% fee on card payments", "The card fee is 2.5%"),
    ("value", "Apply a 2% discount to orders over $100", "Apply a 5% discount to orders over $100"),
    ("value", "Lock an account after five failed logins in a minute", "Lock accounts after 10 failed logins"),
    ("value", "Sessions expire after 30 minutes", "Sessions last two hours"),
    ("value", "Session timeout is 30 min", "Sessions expire after half a day"),
    ("value", "Cache product pages for 60s", "Product pages are cached for 5 minutes"),
    ("value", "Retry a failed charge twice", "Retry failed charges 5 times"),
    ("value", "Max retries is 3", "Retry up to five times"),
    ("value", "Uploads are limited to 20 MB", "Uploads may not exceed 1GB"),
    ("value", "Shipping is free above $75", "Shipping is free above $1,000"),
    ("value", "The API allows 100 requests per minute", "The API allows 1k requests per minute"),
    ("value", "Passwords have at least 8 characters", "Passwords need at least twelve characters"),
    ("value", "The fee is 2%", "Raise the fee from 2% to 3%"),
    ("value", "The trial lasts 14 days", "The trial lasts a month, because sales asked for it"),
    ("value", "Require TLS 1.2", "Require TLS 1.3"),
    ("value", "The platform takes a 2% fee", "Fees are 5% of the amount"),
    ("value", "Invitations expire after twenty-four hours", "Invitations expire after 72 hours"),
    ("value", "Processing fee is 2% of the order total", "Charge a 5% processing fee at checkout"),
    ("value", "Discount is 10% on orders over $100", "Give 15% off orders over $100"),
    ("value", "Rate limit checkout to 100 requests per minute", "Checkout rate limit should be 500 req/min"),
    ("value", "Fee is 2% for all orders", "We agreed the fee should be 5 percent going forward"),
    ("value", "Late fee is 2% of the invoice", "Late fee is 5% of the outstanding balance"),
    ("choice", "Use Redis for session storage", "Use local memory instead of Redis for sessions"),
    ("choice", "Cache sessions in Redis for horizontal scaling", "Cache sessions in local memory for simplicity"),
    ("negation", "Guest checkout is allowed", "Guest checkout is not allowed"),
    ("negation", "Coupons can be stacked", "Coupons can’t be stacked"),
    ("negation", "Never log tokens", "Log tokens for debugging"),
    ("negation", "Enable caching of search results", "Disable caching of search results"),
    ("negation", "A phone number is required", "The phone number is optional"),
    ("negation", "Retry failed payments automatically", "Do not retry failed payments"),
    ("negation", "Retry failed payments three times", "Failed payments are never retried"),
    ("negation", "Accept SVG uploads", "Reject SVG uploads"),
    ("negation", "Prices include VAT", "Prices exclude VAT"),
    ("negation", "Gift cards never expire", "Gift cards expire after a year"),
    ("negation", "Refunds require manager approval", "Refunds no longer require manager approval"),
    ("choice", "Store sessions in Redis", "Keep sessions in Postgres"),
    ("choice", "Use Redis for the session cache", "Use local memory for the session cache"),
    ("choice", "Hash passwords with bcrypt", "Passwords are hashed with Argon2id, never bcrypt"),
    ("choice", "Send receipts synchronously", "Receipts are sent async"),
    ("choice", "Use cursor pagination", "Use offset pagination"),
    ("choice", "Payouts run weekly", "Payouts run daily"),
    ("choice", "Geocode addresses with Mapbox", "Addresses are geocoded through Nominatim"),
    ("choice", "Keep sessions in Redis", "Move sessions from Redis to Postgres"),
    ("choice", "Round tax up", "Round tax down"),
    ("choice", "Apply discounts before tax", "Apply discounts after tax"),
    ("value", "Appointment slots are 20 minutes long", "Each appointment slot lasts half an hour"),
    ("value", "Students get two attempts at each quiz", "Students get unlimited attempts at each quiz"),
    ("value", "Rate limit is 100 requests per minute", "Rate limit the API to 1000 requests per minute"),
    ("value", "Keep logs for 30 days", "Delete logs after 90 days"),
    ("value", "Keep logs for 30 days", "Keep logs forever"),
    ("value", "Offer a 14 day free trial", "The free trial lasts 30 days"),
    ("value", "The detour is at most 8 km", "The detour is at most 500 meters"),
    ("negation", "Lock an account after five failed logins", "Never lock accounts"),
    ("negation", "Grades are hidden from students", "Grades are visible to students"),
    ("negation", "Match by ETA", "Match by straight-line distance instead of ETA"),
    ("choice", "Refunds are automatic", "Refunds are manual"),
]

AGREE = [
    ("The fee is 2%", "The fee is two percent"),
    ("Sessions expire after 60 minutes", "Sessions expire after an hour"),
    ("Points lapse after 12 months", "Points lapse after one year"),
    ("Access tokens last 15 minutes", "Refresh tokens last 30 days"),
    ("The connect timeout is 5 seconds", "The read timeout is 30 seconds"),
    ("Charge a 2% fee on cards", "Charge a 1% fee on transfers"),
    ("The timeout of requests is 5 seconds", "The timeout of jobs is 30 seconds"),
    ("Use Redis for sessions", "Use Memcached for the page cache"),
    ("Passwords expire after 90 days", "Password reset links expire after 1 hour"),
    ("Sessions expire after 30 minutes of inactivity", "Sessions expire after 12 hours in total"),
    ("The steps are " + "1 " * 250, "The steps are " + "2 " * 250),
    ("Retry three times", "Time out after 30 seconds"),
    ("Retry three times", "Send at most 5 emails"),
    ("Passwords have at least 12 characters", "Passwords have at most 64 characters"),
    ("The minimum order is $5", "The maximum order is $500"),
    ("Orders over $100 get a 10% discount", "Orders over $500 get a 20% discount"),
    ("Orders get a 5% discount", "Orders of $500 or more get a 20% discount"),
    ("Allow 100 requests per minute", "Allow 2,000 requests per hour"),
    ("The fee is 2%", "The fee is 3% for international cards"),
    ("Sessions expire after 30 minutes", "Admin sessions expire after 10 minutes"),
    ("Gold members get 10% off", "Silver members get 5% off"),
    ("The fee is 2%", "VAT is 20%"),
    ("Lock an account after five failed logins in a minute", "Lock the account for 15 minutes"),
    ("Lock an account after five failed logins", "Show a CAPTCHA after three failed logins"),
    ("Warn idle sessions after 25 minutes", "Expire idle sessions after 30 minutes"),
    ("Return 404 for unknown ids", "Return 403 for forbidden ids"),
    ("Return 401 when the token is missing", "Return 403 when the token is expired"),
    ("Round the fee, see PAY-12", "Round the fee, see PAY-31"),
    ("A cart holds 100 items", "A cart holds 3 coupons"),
    ("Never log passwords", "Log every password change"),
    ("Never log passwords", "Log each failed login"),
    ("Cache responses", "Never cache error responses"),
    ("Retry on 5xx", "Don't retry on 4xx"),
    ("Guests can't delete posts", "Admins can delete posts"),
    ("Coupons cannot be stacked", "Never stack coupons"),
    ("Refunds are allowed", "Refunds over $500 are not allowed"),
    ("Send a reminder if the invoice is paid", "Send no reminder if the invoice is not paid"),
    ("Use Redis for the cache", "Use Postgres for orders"),
    ("Keep sessions in Redis", "Keep sessions in Redis rather than in Postgres"),
    ("Keep sessions in Redis", "Keep carts in Postgres"),
    ("Support CSV export", "Support JSON export"),
    ("Hash passwords with Argon2", "Never hash passwords with MD5"),
    ("Send email through Postmark", "Send SMS through Twilio"),
    ("Validate the cart before payment", "Empty the cart after payment"),
    ("Charge a 2% fee", "Round the fee to 2 decimal places"),
    ("Retry 3 times", "Log a warning after 2 retries"),
    ("The fee is 2%", "The fee is capped at $50"),
    ("Cache results for 5 minutes", "Refresh the cache every 30 seconds"),
    ("Slots are 20 minutes long", "Leave a 5 minute buffer between slots"),
    ("Grades are hidden from students", "Grades are visible to teachers"),
    ("The trip is at most 8 km", "The trip is at most 5 miles"),
    ("Lock the account for 15 minutes", "Delete the account after 30 days"),
]


@pytest.mark.parametrize(("kind", "first", "second"), DISAGREE)
def test_opposed_decisions_disagree_in_either_order(kind, first, second):
    assert [getattr(disagreement(*pair), "kind", None) for pair in ((first, second), (second, first))] == [kind, kind]


@pytest.mark.parametrize(("first", "second"), AGREE)
def test_compatible_decisions_are_left_alone(first, second):
    assert (disagreement(first, second), disagreement(second, first)) == (None, None)


def test_the_detail_quotes_both_sides():
    assert disagreement("The fee is 2%", "The fee is five percent").detail == "2% against five percent"
    assert disagreement("Keep carts in Redis", "Keep carts in MySQL").detail == "Redis against MySQL"


def test_a_consistent_ledger_has_no_divergence_even_if_it_were_all_bound_to_one_function():
    with (DATA / "preflight" / "decisions.tsv").open(encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file, delimiter="\t")]
    assert [(*pair, found) for pair in combinations(texts, 2) if (found := disagreement(*pair))] == []


FRAGMENTS = sorted({word for case in DISAGREE for text in case[1:] for word in text.split()})


@given(st.one_of(st.text(), st.lists(st.sampled_from([*FRAGMENTS, ";", "without", "but"])).map(" ".join)))
def test_no_text_disagrees_with_itself(text):
    assert disagreement(text, text) is None
