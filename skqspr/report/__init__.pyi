from ._data_plots import plot_layer_pca as plot_layer_pca
from ._data_plots import plot_mass as plot_mass
from ._data_plots import plot_periodic_table as plot_periodic_table
from ._error_plots import plot_error_by_range as plot_error_by_range
from ._error_plots import plot_parity as plot_parity
from ._error_plots import plot_residuals as plot_residuals
from ._error_plots import plot_williams as plot_williams
from ._report import write_report as write_report
