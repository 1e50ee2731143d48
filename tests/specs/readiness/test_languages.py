"""One small feature in each language: its code, its contract and its failing test."""

import pytest

from tests.specs.readiness.drafts import Sketch, code_of, said

CODE_CHECKS = ("contracts-grounded", "tests-executable", "contracts-imported")

PYTHON = (
    {
        "api/pyproject.toml": "",
        "api/src/shop/__init__.py": "from .cart import *\n",
        "api/src/shop/cart.py": "class Cart:\n    def add(self): ...\n",
        "api/src/shop/celery.py": "app = 1\n",
        "api/tests/__init__.py": "",
        "api/tests/helpers.py": "def full_cart(): ...\n",
        "redis/redis.conf": "",
    },
    '''# Module: api/src/shop/coupon.py
class Coupon: ...

class Expired(Exception):
    """Pattern: Cart.add in api/src/shop/cart.py"""
''',
    "api/tests/test_coupon.py",
    """import pytest
from celery import Task
from redis import Redis
import shop.coupon
from shop import Cart, cart
from shop.coupon import Coupon as C
from .helpers import full_cart

@pytest.fixture
def test_cart():
    return Cart()

def has_total(cart, total):
    assert cart.total == total

class TestCoupon:
    async def test_total(self):
        has_total(full_cart(), 9)

    def test_expired(self):
        with pytest.raises(shop.coupon.Expired):
            C().use()
""",
)
TYPESCRIPT = (
    {
        "web/tsconfig.json": '{ // aliases\n"compilerOptions": {"paths": {"@app/*": ["./src/*"],}}}',
        "web/src/cart/index.ts": "export * from './cart';\nexport { total as sum } from './total';",
        "web/src/cart/cart.ts": "export class Cart { add() {} }",
        "web/src/cart/total.ts": "export const total = () => 1;",
        "web/src/core/index.ts": "export const core = 1;",
        "web/src/Card.tsx": "export default function Card() { return <p /> }",
        "web/src/testing.tsx": "export * from '@testing-library/react';",
    },
    """/**
 * Module: web/src/coupon.ts
 */
export interface Coupon { code: string }

/**
 * Extends: Cart from web/src/cart/cart.ts
 */
export type Expired = { at: Date };
export function apply(coupon: Coupon): number;
""",
    "web/src/coupon.test.tsx",
    """import { Component } from '@angular/core';
import { Cart, sum } from '@app/cart';
import { render } from '@/testing';
import Card from './Card.js';
import * as coupons from './coupon';
import type { Coupon } from './coupon';

describe('coupons', () => {
  const hasTotal = (total: number) => expect(sum()).toBe(total);
  beforeEach(() => render(<Card />));
  it.each([1, 2])('total', (n) => { hasTotal(9); });
  test('expired', async () => {
    const expired: coupons.Expired = { at: new Date() };
    await expect(coupons.apply(expired)).rejects.toThrow();
  });
});
""",
)
JAVASCRIPT = (
    {"lib/cart.js": "class Cart {}\nmodule.exports = { Cart, sum: () => 1 };"},
    "// Module: lib/coupon.js\nclass Coupon {}\n// Pattern: lib/cart.js (Cart)\nclass Expired {}\n",
    "test/coupon.test.js",
    """const assert = require('node:assert');
const { Cart, sum } = require('../lib/cart');
const { Coupon, Expired } = require('../lib/coupon');

test('total', () => { assert.equal(sum(new Cart(), new Coupon()), 9); });
""",
)
GO = (
    {
        "go.mod": "module example.com/shop\n",
        "errors/errors.go": "package errors\n",
        "internal/cart/cart.go": "package cart\ntype Cart struct{}\n",
        "internal/cart/new.go": "package cart\nfunc New() *Cart { return nil }\n",
    },
    """package coupon

// Module: internal/coupon/coupon.go
type Coupon struct{ Code string }

func Parse(code string) (*Coupon, error)

type (
	// Pattern: cart.Cart in internal/cart
	Expired struct{}
)
""",
    "internal/coupon/coupon_test.go",
    """package coupon

import (
	"testing"

	"example.com/shop/internal/cart"
	"github.com/pkg/errors"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { m.Run() }

func hasTotal(tb testing.TB, got int) {
	if got != 9 {
		tb.Errorf("got %d", got)
	}
}

func TestTotal(t *testing.T) {
	t.Run("one", func(t *testing.T) { hasTotal(t, cart.New().Total()) })
}

func TestExpired(t *testing.T) {
	_, err := Parse("old")
	require.ErrorIs(t, errors.Cause(err), Expired{})
}
""",
)
JAVA = (
    {"shop/src/main/java/com/acme/shop/cart/Cart.java": "public class Cart { static Cart empty() {} }"},
    """// Module: shop/src/main/java/com/acme/shop/coupon/Coupon.java
public record Coupon(String code) {}

// Pattern: Cart#empty() in shop/src/main/java/com/acme/shop/cart/Cart.java
@Immutable
public class Expired extends RuntimeException {}
""",
    "shop/src/test/java/com/acme/shop/coupon/CouponTest.java",
    """package com.acme.shop.coupon;

import static com.acme.shop.cart.Cart.empty;
import static org.assertj.core.api.Assertions.*;
import com.acme.commons.Money;
import com.acme.shop.cart.Cart;
import org.junit.jupiter.api.Test;

class CouponTest {
    @BeforeEach void setUp() {}
    private void hasTotal(Cart cart) { assertThat(cart.total()).isEqualTo(9); }
    @Test void total() { hasTotal(empty()); }
    @Test(expected = Expired.class) void expired() { new Coupon("old"); }
}
""",
)
PROJECTS = {"python": PYTHON, "typescript": TYPESCRIPT, "javascript": JAVASCRIPT, "go": GO, "java": JAVA}


def draft_in(language, old="", new="", *, is_named=True):
    files, contract, path, test = PROJECTS[language]
    assert old in contract + test
    name = language * is_named
    return (
        Sketch(code_of(files))
        .add("contract", "CON-1", code=contract.replace(old, new), language=name)
        .add("test_code", "TEST-1", title=path * is_named, code=test.replace(old, new), language=name)
    )


@pytest.mark.parametrize("is_named", [True, False], ids=["named", "guessed"])
@pytest.mark.parametrize("language", PROJECTS)
def test_a_sound_spec_passes(language, is_named):
    draft = draft_in(language, is_named=is_named)
    assert [(said(draft.check(name)), draft.check(name).result) for name in CODE_CHECKS] == [("", "pass")] * 3


@pytest.mark.parametrize(
    ("language", "old", "new", "check", "words"),
    [
        ("python", "Cart.add in", "Cart.drop in", 0, "“Cart.drop”"),
        ("python", "Pattern: Cart.add", "Like Cart.add", 0, "“Expired”"),
        ("python", "    assert cart.total == total", "assert cart.total", 1, "not valid Python"),
        ("python", "assert cart.total == total", "assert True", 1, "“test_total”"),
        ("python", "import full_cart", "import empty_cart", 2, "“empty_cart” from “.helpers”"),
        ("python", "import Cart, cart", "import Basket, cart", 2, "“Basket”"),
        ("python", "return Cart()", "return shop.coupon.Voucher()", 2, "“Voucher”"),
        ("python", "shop.coupon.Expired", "ValueError", 2, "No test imports “Expired”"),
        ("typescript", "Cart from web", "Basket from web", 0, "“Basket”"),
        ("typescript", "Extends: Cart", "Like Cart", 0, "“Expired”"),
        ("typescript", "{ hasTotal(9); });", "{ hasTotal(9; });", 1, "line 10"),
        ("typescript", "hasTotal(9);", "/* expect(1) */", 1, "“total”"),
        ("typescript", "hasTotal(9);", "expect(true).toBe(true);", 1, "“total”"),
        ("typescript", "Cart, sum }", "Cart, total }", 2, "“total” from “@app/cart”"),
        ("typescript", "@app/cart", "@app/basket", 2, "“@app/basket”"),
        ("typescript", "./Card.js", "../Card", 2, "“../Card”"),
        ("typescript", ": coupons.Expired", "", 2, "No test imports “Expired”"),
        ("javascript", "(Cart)", "(Basket)", 0, "“Basket”"),
        ("javascript", "assert.equal", "console.log", 1, "“total”"),
        ("javascript", "Cart, sum }", "Cart, sum, tax }", 2, "“tax”"),
        ("go", "cart.Cart in", "cart.Basket in", 0, "“cart.Basket”"),
        ("go", "Pattern: cart", "Like cart", 0, "“Expired”"),
        ("go", "m.Run() }", "m.Run() ", 1, "not valid Go"),
        ("go", "tb.Errorf", "fmt.Errorf", 1, "“TestTotal”"),
        ("go", "cart.New()", "cart.Make()", 2, "“Make”"),
        ("go", "shop/internal/cart", "shop/internal/x/cart", 2, "internal/x/cart"),
        ("go", "package coupon\n\nimport", "package coupon_test\n\nimport", 2, "“Coupon” or “Expired”"),
        ("java", "Cart#empty()", "Cart#full()", 0, "“Cart.full”"),
        ("java", "hasTotal(empty());", "hasTotal(empty())", 1, "not valid Java"),
        ("java", "hasTotal(empty());", "empty();", 1, "“total”"),
        ("java", "Cart.empty;", "Cart.full;", 2, "“full”"),
        ("java", "cart.Cart;", "cart.Basket;", 2, "“Basket”"),
        ("java", "cart.Cart;", "basket.Cart;", 2, "com.acme.shop.basket"),
        ("java", "package com.acme.shop.coupon;", "package com.acme.shop;", 2, "“Coupon” or “Expired”"),
    ],
)
def test_a_defect_fails(language, old, new, check, words):
    assert words in said(draft_in(language, old, new).check(CODE_CHECKS[check]))


def test_a_fixture_that_is_called_can_assert():
    draft = draft_in("python", "pytest.raises(shop.coupon.Expired)", "django_assert_num_queries(1)")
    assert draft.check("tests-executable").result == "pass"


def test_newer_python_parses_whichever_python_runs_disco():
    draft = draft_in("python", "def has_total(", "type Total = int\ndef has_total[T](")
    assert draft.check("tests-executable").result == "pass"


def test_a_block_that_names_no_file_continues_the_one_before():
    draft = draft_in("python").add("test_code", "TEST-2", code="def test_more():\n    has_total(Cart(), 0)")
    assert draft.check("tests-executable").result == "pass"


def test_a_contract_that_does_not_parse_is_still_read():
    draft = draft_in("java", "(String code) {}", " { ... }").edit("TEST-1", code="")
    assert draft.check("contracts-grounded").result == "pass"
    assert "“Coupon” or “Expired”" in said(draft.check("contracts-imported"))


def test_a_language_with_no_index_is_unchecked_unless_a_type_is_never_named():
    draft = Sketch(code_of({"Cart.kt": ""}))
    draft.add(
        "contract", "CON-1", language="kotlin", code="// Module: Coupon.kt\ndata class Coupon(val a: Int)"
    )
    draft.add("test_code", "TEST-1", language="kotlin", code="@Test fun total() { Coupon(1) }")
    assert [draft.check(name).result for name in CODE_CHECKS] == ["pass", "unchecked", "unchecked"]
    assert draft.edit("TEST-1", code="@Test fun total() {}").check("contracts-imported").result == "fail"
