// CSV as spreadsheets save it.
#include "tenon/files/csv.hpp"

#include "support/checks.hpp"
#include "tenon/tensor/tensor.hpp"

using namespace tenon;
using namespace std::string_literals;
using test::Contains;

namespace {

using Numbers = std::vector<double>;

Numbers numbers(const Array& table) { return {table.data<double>(), table.data<double>() + table.size()}; }

Numbers named(const std::string& text, const files::CsvFormat& format = {},
              const std::vector<std::string>& columns = {"a", "b"}) {
    return numbers(files::read_csv(test::scratch_file("t.csv", text), columns, format));
}

Numbers all(const std::string& text, std::size_t width, const files::CsvFormat& format = {}) {
    return numbers(files::read_csv(test::scratch_file("t.csv", text), width, format));
}

}  // namespace

TEST_CASE("one table, however it was saved") {
    for (const std::string text : {
             "a,b\n1.5,-2\n1234.25,0.125\n",
             "\xef\xbb\xbf\"A\",\"B \"\r\n\"1.5\",\"-2\"\r\n\r\n,\r\n\"1,234.25\",1.25E-01",
             "a;b;\r1,5;-2;\r1.234,25;0,125;\r;;\r",
             "sep=;\nSales, by month\n\nb;note;a\n\u22122;\"x;\n\"\"y\"\"\";1,5\n,125;;1\u00a0234,25\n",
             "a\tb\n+1.5\t-2\n  \n1'234.25\t.125\n",
             "a, b\n\"1,5\", -2\n\"1234,25\", \"0,125\"\n",
         }) {
        INFO(text);
        CHECK(named(text) == Numbers{1.5, -2, 1234.25, 0.125});
    }
    CHECK(named("\xff\xfe"
                "a\0\t\0b\0\n\0"
                "1\0\t\0"
                "2\0"s) == Numbers{1, 2});
    CHECK(named("GR\u00d6SSE\n1,5\n", {}, {"gr\u00f6\u00dfe"}) == Numbers{1.5});
    CHECK(named("Fl\xe4"
                "che\n1\n",
                {.encoding = "WINDOWS-1252"}, {"fl\u00e4che"}) == Numbers{1});
    CHECK(named("a,A,b\n1,2,\"12,34,567.5\"\n") == Numbers{1, 1234567.5});
}

TEST_CASE("a file that can be read in two ways is refused until the format says which") {
    CHECK_THROWS_WITH(named("a;b\n7;8\n1.234;5\n"), Contains("line 3, column 'a': '1.234' may be 1.234 or 1234"));
    CHECK(named("a;b\n1.234;5\n", {.decimal = ','}) == Numbers{1234, 5});
    CHECK(named("a;b\n1.234;5\n", {.decimal = '.'}) == Numbers{1.234, 5});
    CHECK(named("a;b\n1.234;0,5\n") == Numbers{1234, 0.5});
    CHECK(named("a,b\n1.234,5\n") == Numbers{1.234, 5});
    CHECK_THROWS_WITH(named("a,b\n\"1,234\",5\n"), Contains("'1,234' may be 1234 or 1.234"));
    CHECK_THROWS_WITH(named("a;b\n1.5;2\n3;4,5\n"), Contains("line 3, column 'b': '4,5' needs the decimal mark ','"));
    CHECK_THROWS_WITH(named("a,b\n1,5,2\n"), Contains("line 2: it has 3 cells, but line 1 has 2"));
    CHECK_THROWS_WITH(named("a,b,a\n1,2,3\n"), Contains("columns 1 and 3 are both named 'a'"));
}

TEST_CASE("what is not a number is named") {
    for (const std::string cell :
         {"n/a", "NaN", "inf", "1e999", "12 kg", "5%", "--1", "1 2", "0x10", "1.2.3", "-", "1e"}) {
        const std::string message = "line 4, column 'b': '" + cell + "' is not a finite number";
        CHECK_THROWS_WITH(named("a,b\r\n1,2\r\n\r\n3," + cell + "\r\n"), Contains(message.c_str()));
    }
    CHECK_THROWS_WITH(named("a,b\n1\n"), Contains("line 2, column 'b': the cell is empty"));
    CHECK_THROWS_WITH(named("a,b\n1,\"2\n3,4\n"), Contains("line 2: a quote is never closed"));
    CHECK_THROWS_WITH(named("Title\na;c\n1;2\n"), Contains("no column 'b'; line 2 has: a | c"));
    CHECK_THROWS_WITH(named("a,b\n"), Contains("no rows below the header"));
    CHECK_THROWS_WITH(named(" \n"), Contains("the file is empty"));
    CHECK_THROWS_WITH(named("PK\3\4"), Contains("save the sheet as CSV"));
    CHECK_THROWS_WITH(named("a,b\n" + std::string(200'000, ',')), Contains("limit of 100000 cells"));
}

TEST_CASE("columns by position") {
    CHECK(all("Title\nx;y\n1,5;2\n", 2) == Numbers{1.5, 2});
    CHECK(all("1,5\n2,5\n", 2, {.header = false}) == Numbers{1, 5, 2, 5});
    CHECK(all("1,5\n2,5\n", 1, {.header = false}) == Numbers{1.5, 2.5});
    CHECK_THROWS_WITH(all("1,x\n3,4\n", 2), Contains("a number where a header is expected"));
    CHECK_THROWS_WITH(all("x,y\n1,2\n", 3), Contains("3 columns are expected, but line 1 has: x | y"));
}

TEST_CASE("a row of totals is not taken for a sample") {
    CHECK_THROWS_WITH(named("name,a,b\nx,1,2\ny,3,4\nGrand total,4,6\n"), Contains("line 4: it is a row of totals"));
    CHECK(named("name,a,b\nx,1,2\ny,3,4\nz,4,6\n").size() == 6);
    CHECK(named("name,a,b\nx,1,2\ny,3,4\nTotal,5,7\n").size() == 6);
}
