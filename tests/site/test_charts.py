import numpy as np
import pytest

from decklore.site.report.charts import falling_curve


@pytest.mark.filterwarnings("error")
def test_a_curve_leaves_out_the_zeros_that_its_log_scale_cannot_show():
    curve = falling_curve(np.array([2.0, 0.5, 0.0]))
    assert [point.text for point in curve.points] == ["1. 2.00", "2. 0.50"]
    assert 100 > curve.points[0].y > curve.points[1].y > 0
    assert falling_curve(np.zeros(3)) is None
